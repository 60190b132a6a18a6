// Package extent finds the range that gives a kernel one work-item for each part of the arrays that
// it indexes by its id.
//
// Each way to lay an array's axes along the range's dimensions is a guess. A guess is tested by
// evaluating the kernel's addresses for a few work-items, with the arguments that it will get, so it
// does not matter how the source spells an index. An address that depends on the arrays' contents,
// as a histogram's does, says nothing.
package extent

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/ir"
)

// Arg is an argument of a kernel.
type Arg struct {
	Name  string
	Value []byte // if it is passed by value

	// A buffer or an image has these.

	Shape    []int // rows first
	Element  int   // in bytes; 0 for any other argument
	Image    bool
	Borrowed bool // nobody chose the shape: it is another array's
}

// Launch is what is known of a launch before its range is.
type Launch struct {
	Args          []Arg
	Group, Offset []int // or nil
}

// Find returns the range, columns first, or says why that is unclear. It takes over m, a kernel as
// the front end lowered it.
func Find(m *ir.Module, l Launch) ([]int, error) {
	k, err := newKernel(m, l)
	switch {
	case err != nil:
		return nil, err
	case k.dims == 0:
		return []int{1}, nil
	case k.oneGroup && len(l.Group) > 0:
		return l.Group, nil
	}
	opinions := make([][3]opinion, len(l.Args))
	for i, arg := range l.Args {
		if arg.Element > 0 {
			opinions[i] = k.opinions(i)
		}
	}
	size := make([]int, k.dims)
	for d := range size {
		if size[d], err = k.agree(d, opinions); err != nil {
			return nil, err
		}
	}
	return size, nil
}

// opinion is the sizes that an array suits in one dimension.
type opinion struct {
	sizes []int
	// firm says that the work-items share out the whole array, and each keeps to its own part. An
	// array that is read with a margin, as a stencil's input is, may be larger than the range.
	firm bool
}

func (k *kernel) opinions(arg int) (opinions [3]opinion) {
	for g := range k.guesses(arg) {
		fits, firm := k.test(arg, g)
		for d := range k.dims {
			switch o := &opinions[d]; {
			case !fits || g.stride[d] == 0 || o.firm:
			case firm:
				*o = opinion{[]int{g.size[d]}, true}
			default:
				o.sizes = append(o.sizes, g.size[d])
			}
		}
	}
	return opinions
}

// agree returns the one size in a dimension that suits all the arrays that have a say.
func (k *kernel) agree(d int, opinions [][3]opinion) (int, error) {
	anyFirm := false
	for i, o := range opinions {
		anyFirm = anyFirm || o[d].firm && !k.Args[i].Borrowed
	}
	var voters []string
	votes := map[int]int{}
	for i, o := range opinions {
		if arg := k.Args[i]; o[d].sizes != nil && (o[d].firm || arg.Borrowed || !anyFirm) {
			for _, size := range slices.Compact(slices.Sorted(slices.Values(o[d].sizes))) {
				votes[size]++
			}
			voter := fmt.Sprintf("%s of shape %v", arg.Name, arg.Shape)
			if arg.Borrowed {
				voter += fmt.Sprintf(" (%s=zeros:SHAPE gives it another)", arg.Name)
			}
			voters = append(voters, voter)
		}
	}
	maps.DeleteFunc(votes, func(_, n int) bool { return n < len(voters) })
	sizes := slices.Collect(maps.Keys(votes))
	switch {
	case len(voters) == 0:
		return 0, fmt.Errorf("no array has a shape that the kernel indexes by get_global_id(%d)", d)
	case len(sizes) != 1:
		return 0, errors.New("no one range follows from how the kernel indexes " + strings.Join(voters, " and "))
	}
	return sizes[0], nil
}
