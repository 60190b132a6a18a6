package translate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/gokernel/abi"
)

// check panics with the message if the C condition bad is true, which the proof would rule out.
func (t *translator) check(proof int, bad, message string, operands ...value) {
	switch proof {
	case always:
		return
	case never:
		t.MayPanic = true
	default:
		bad = fmt.Sprintf("!P%d && %s", proof, bad)
	}
	site, words := abi.Site{Message: message, Literal: operands == nil}, []string{"0", "0"}
	site.File, site.Line = t.place(t.pos)
	for i, v := range operands {
		if words[i] = v.c; !v.shape.signed {
			site.Unsigned |= 1 << i
		}
	}
	const maxSites = 1 << 16 // which a panic's record can tell apart
	if !slices.Contains(t.Sites, site) {
		if t.Sites = append(t.Sites, site); len(t.Sites) > maxSites {
			t.refuse("the kernel can panic in more than %d places", maxSites)
		}
	}
	place, leave := "PLACE(0)", "LEAVE"
	if t.items != nil {
		place, leave = "PLACE("+t.items.trip+")", "failed = 1; goto "+t.items.end
	}
	t.emit("if (%s) FAIL(%s, %d, %s, %s);", bad, place, slices.Index(t.Sites, site), strings.Join(words, ", "), leave)
	t.raiseCheck()
}

var identifier = regexp.MustCompile(`\w+`)

// raiseCheck moves the newest statement above the computations that it does not need. The device's
// compiler joins loads of neighbouring elements only if no check stands between them.
func (t *translator) raiseCheck() {
	const reach = 24 // statements; further, and the indices would crowd the registers
	check := len(t.lines) - 1
	needed := identifier.FindAllString(t.lines[check].text, -1)
	for i := check - 1; i >= max(len(t.lines)-reach, 0) && t.lines[i].sets != ""; i-- {
		l := t.lines[i]
		if slices.Contains(needed, l.sets) {
			needed = append(needed, identifier.FindAllString(l.text, -1)...)
			continue
		}
		copy(t.lines[i:], t.lines[i+1:check+1])
		t.lines[check] = l
		check--
	}
}
