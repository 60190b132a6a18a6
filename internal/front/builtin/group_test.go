package builtin_test

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/front/builtin"
	"github.com/clove-cl/clove/internal/interp"
)

func TestWorkItemFunctions(t *testing.T) {
	const answers = 2 + 4*8 + 1
	r := interp.Range{Global: []int{5, 4, 3}, Local: []int{2, 3, 2}, Offset: []int{7, 1, 9}}
	out := make([]uint64, 5*4*3*answers)
	run(t, fmt.Sprintf(`kernel void k(global ulong *out) {
		out += get_global_linear_id() * %d;
		*out++ = get_work_dim();
		for (uint d = 0; d < 4; d++, out += 8)
			vstore8((ulong8)(get_global_id(d), get_local_id(d), get_group_id(d), get_global_offset(d),
				get_global_size(d), get_local_size(d), get_enqueued_local_size(d), get_num_groups(d)), 0, out);
		*out++ = get_local_linear_id();
		*out = get_local_size(7);
	}`, answers), r, out)
	for linear, got := range slices.Collect(slices.Chunk(out, answers)) {
		want, rest, local, place := []int{3}, linear, 0, 1
		for d, global := range r.Global {
			id, enqueued := rest%global, r.Local[d]
			size := min(enqueued, global-id/enqueued*enqueued)
			want = append(want, id+r.Offset[d], id%enqueued, id/enqueued, r.Offset[d], global, size, enqueued, (global+enqueued-1)/enqueued)
			rest, local, place = rest/global, local+id%enqueued*place, place*size
		}
		if want = append(want, 0, 0, 0, 0, 1, 1, 1, 1, local, 1); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("work-item %d got %v, want %v", linear, got, want)
		}
	}
}

// The groups of these tests have two dimensions, and end in a short sub-group. The last group is smaller.
const (
	groupWidth, groupRows = 7, 5
	groupItems            = groupWidth * groupRows
	allItems              = groupWidth * (groupRows + 3)
)

// A member is one work-item, with the values x of its group and of its sub-group.
type member struct {
	group, subGroup []float64
	id, lane, width int
}

func (m member) x() float64 { return m.group[m.id] }

// other is the value of another lane, or NaN if that is undefined.
func (m member) other(lane int) float64 {
	if lane < 0 || lane >= len(m.subGroup) {
		return math.NaN()
	}
	return m.subGroup[lane]
}

func (m member) ballot(test func(x float64) bool) (mask uint) {
	for lane, x := range m.subGroup {
		if test(x) {
			mask |= 1 << lane
		}
	}
	return mask
}

// checkGroups has each work-item evaluate an expression of its value x. It does so twice, the first
// time with other values, which must leave no trace.
func checkGroups(t *testing.T, k builtin.Kind, expression string, want func(member) float64) {
	t.Helper()
	start := runner(t, fmt.Sprintf(`kernel void k(global double *in, global double *out) {
		for (int round = 1; round >= 0; round--) {
			%s x = in[get_global_linear_id()] + round;
			out[get_global_linear_id()] = %s;
		}
	}`, k, expression))
	in, out := make([]float64, allItems), make([]float64, allItems)
	for i := range in {
		in[i] = float64((i*i*5+i)%7) - choose(k.String()[0] == 'u', 0, 3)
	}
	for _, width := range subGroupWidths(t) {
		start(interp.Range{Global: []int{groupWidth, allItems / groupWidth}, Local: []int{groupWidth, groupRows}, SubGroup: width}, in, out)
		for i, got := range out {
			m := member{group: in[i-i%groupItems : min(i-i%groupItems+groupItems, allItems)], id: i % groupItems, width: width}
			m.lane = m.id % width
			m.subGroup = m.group[m.id-m.lane : min(m.id-m.lane+width, len(m.group))]
			if want := want(m); got != want && !math.IsNaN(want) {
				t.Errorf("%s on %s in sub-groups of %d: work-item %d got %v, want %v", expression, k, width, i, got, want)
				return
			}
		}
	}
}

func fold(k builtin.Kind, operation string, values []float64) float64 {
	total, lowest, highest := 0.0, math.Inf(-1), math.Inf(1)
	if isInteger(k) {
		low, high := limits(k)
		lowest, _ = low.Float64()
		highest, _ = high.Float64()
	}
	for _, x := range values {
		total, lowest, highest = total+x, max(lowest, x), min(highest, x)
	}
	return map[string]float64{"add": total, "max": lowest, "min": highest}[operation]
}

func TestReductionsAndScans(t *testing.T) {
	for form, values := range map[string]func(member) []float64{
		"sub_group_reduce_":          func(m member) []float64 { return m.subGroup },
		"sub_group_scan_inclusive_":  func(m member) []float64 { return m.subGroup[:m.lane+1] },
		"sub_group_scan_exclusive_":  func(m member) []float64 { return m.subGroup[:m.lane] },
		"work_group_reduce_":         func(m member) []float64 { return m.group },
		"work_group_scan_inclusive_": func(m member) []float64 { return m.group[:m.id+1] },
		"work_group_scan_exclusive_": func(m member) []float64 { return m.group[:m.id] },
	} {
		for _, operation := range []string{"add", "min", "max"} {
			for _, o := range builtin.Overloads(form + operation) {
				checkGroups(t, o.Result.Kind, o.Name+"(x)", func(m member) float64 { return fold(o.Result.Kind, operation, values(m)) })
			}
		}
	}
}

// Only the work-items with x != 1 take part.
func TestNonUniformReductionsAndScans(t *testing.T) {
	for form, takes := range map[string]func(m member, lane int) bool{
		"non_uniform_reduce_%s(%s)":         func(member, int) bool { return true },
		"non_uniform_scan_inclusive_%s(%s)": func(m member, lane int) bool { return lane <= m.lane },
		"non_uniform_scan_exclusive_%s(%s)": func(m member, lane int) bool { return lane < m.lane },
		"clustered_reduce_%s(%s, 4)":        func(m member, lane int) bool { return lane/4 == m.lane/4 },
	} {
		truth := func(x int32) int32 { return int32(choose(x != 0, 1, 0)) }
		for name, op := range map[string]struct {
			identity int32
			combine  func(a, b int32) int32
		}{
			"add": {0, func(a, b int32) int32 { return a + b }}, "mul": {1, func(a, b int32) int32 { return a * b }},
			"min": {math.MaxInt32, func(a, b int32) int32 { return min(a, b) }}, "max": {math.MinInt32, func(a, b int32) int32 { return max(a, b) }},
			"and": {-1, func(a, b int32) int32 { return a & b }}, "or": {0, func(a, b int32) int32 { return a | b }},
			"xor":         {0, func(a, b int32) int32 { return a ^ b }},
			"logical_and": {1, func(a, b int32) int32 { return a & truth(b) }}, "logical_or": {0, func(a, b int32) int32 { return a | truth(b) }},
			"logical_xor": {0, func(a, b int32) int32 { return a ^ truth(b) }},
		} {
			checkGroups(t, builtin.Int, "x == 1 ? 0 : sub_group_"+fmt.Sprintf(form, name, "x"), func(m member) float64 {
				total := op.identity
				for lane, x := range m.subGroup {
					if x != 1 && takes(m, lane) {
						total = op.combine(total, int32(x))
					}
				}
				return choose(m.x() == 1, 0, float64(total))
			})
		}
	}
}

func TestReadingOtherWorkItems(t *testing.T) {
	for expression, want := range map[string]func(member) float64{
		"work_group_broadcast(x, 4, 2)":                      func(m member) float64 { return m.group[2*groupWidth+4] },
		"work_group_broadcast(x, 1, 1, 0)":                   func(m member) float64 { return m.group[groupWidth+1] },
		"sub_group_broadcast(x, 2)":                          func(m member) float64 { return m.other(2) },
		"sub_group_shuffle(x, get_sub_group_local_id() / 2)": func(m member) float64 { return m.other(m.lane / 2) },
		"sub_group_shuffle_xor(x, 3)":                        func(m member) float64 { return m.other(m.lane ^ 3) },
		"sub_group_shuffle_up(x, 1)":                         func(m member) float64 { return m.other(m.lane - 1) },
		"sub_group_shuffle_down(x, 2)":                       func(m member) float64 { return m.other(m.lane + 2) },
		"sub_group_rotate(x, -1)":                            func(m member) float64 { return m.other((m.lane + m.width - 1) % m.width) },
		"sub_group_clustered_rotate(x, 3, 4)":                func(m member) float64 { return m.other(m.lane/4*4 + (m.lane+3)%4) },
		"x > 1 ? sub_group_broadcast_first(x) : 0": func(m member) float64 {
			return choose(m.x() > 1, m.other(slices.IndexFunc(m.subGroup, func(x float64) bool { return x > 1 })), 0)
		},
		"x > 1 ? sub_group_non_uniform_all_equal(x) : 0": func(m member) float64 {
			return choose(m.x() > 1 && m.ballot(func(x float64) bool { return x > 1 && x != m.x() }) == 0, 1, 0)
		},
	} {
		for _, k := range numberKinds {
			if k >= builtin.Int || !strings.HasPrefix(expression, "work") {
				checkGroups(t, k, expression, want)
			}
		}
	}
	checkGroups(t, builtin.Short, "sub_group_non_uniform_broadcast((short3)(0, 1, x), 1).z", func(m member) float64 { return m.other(1) })
}

func TestVotesAndQueries(t *testing.T) {
	positive := func(m member) uint { return m.ballot(func(x float64) bool { return x > 0 }) }
	count := func(mask uint) uint { return uint(bits.OnesCount(mask)) }
	all := func(m member) uint { return 1<<m.width - 1 }
	truth := func(b bool) uint { return uint(choose(b, 1, 0)) }
	for expression, want := range map[string]func(member) uint{
		"get_max_sub_group_size()":      func(m member) uint { return uint(m.width) },
		"get_sub_group_size()":          func(m member) uint { return uint(len(m.subGroup)) },
		"get_sub_group_id()":            func(m member) uint { return uint(m.id / m.width) },
		"get_sub_group_local_id()":      func(m member) uint { return uint(m.lane) },
		"get_num_sub_groups()":          func(m member) uint { return uint((len(m.group)-1)/m.width + 1) },
		"get_enqueued_num_sub_groups()": func(m member) uint { return uint((groupItems-1)/m.width + 1) },
		"get_sub_group_eq_mask().x":     func(m member) uint { return 1 << m.lane },
		"get_sub_group_lt_mask().x":     func(m member) uint { return 1<<m.lane - 1 },
		"get_sub_group_le_mask().x":     func(m member) uint { return 2<<m.lane - 1 },
		"get_sub_group_ge_mask().x":     func(m member) uint { return all(m) >> m.lane << m.lane },
		"get_sub_group_gt_mask().x":     func(m member) uint { return all(m) >> (m.lane + 1) << (m.lane + 1) },

		"work_group_any(x > 2)":                   func(m member) uint { return truth(slices.Max(m.group) > 2) },
		"work_group_any(x > 3)":                   func(m member) uint { return truth(slices.Max(m.group) > 3) },
		"work_group_all(x + 3)":                   func(m member) uint { return truth(slices.Min(m.group) > -3) },
		"work_group_all(x - 4)":                   func(m member) uint { return truth(slices.Max(m.group) < 4) },
		"sub_group_any(x == -2)":                  func(m member) uint { return truth(slices.Contains(m.subGroup, -2)) },
		"sub_group_all(x + 2)":                    func(m member) uint { return truth(!slices.Contains(m.subGroup, -2)) },
		"x > 0 && sub_group_non_uniform_all(x)":   func(m member) uint { return truth(m.x() > 0) },
		"x > 0 && sub_group_elect()":              func(m member) uint { return truth(m.lane == bits.TrailingZeros(positive(m))) },
		"sub_group_ballot(x > 0).x":               positive,
		"x > 0 ? sub_group_ballot(1).x : 0":       func(m member) uint { return positive(m) * truth(m.x() > 0) },
		"sub_group_inverse_ballot(0x5555)":        func(m member) uint { return truth(m.lane%2 == 0) },
		"sub_group_ballot_bit_extract(4, x & 3)":  func(m member) uint { return truth(int(m.x())&3 == 2) },
		"sub_group_ballot_bit_count(0x77777)":     func(m member) uint { return count(0x77777 & all(m)) },
		"sub_group_ballot_inclusive_scan(0x7777)": func(m member) uint { return count(0x7777 & (2<<m.lane - 1)) },
		"sub_group_ballot_exclusive_scan(0x7777)": func(m member) uint { return count(0x7777 & (1<<m.lane - 1)) },
		"sub_group_ballot_find_lsb(0x7774)":       func(member) uint { return 2 },
		"sub_group_ballot_find_msb(0x77777)":      func(m member) uint { return uint(m.width - 2) },
	} {
		checkGroups(t, builtin.Int, expression, func(m member) float64 { return float64(want(m)) })
	}
}

func TestBarriersWithScopes(t *testing.T) {
	for barrier, mask := range map[string]int{"work_group_barrier": 31, "sub_group_barrier": 3} {
		for _, scope := range []string{"", ", memory_scope_work_group", ", memory_scope_device"} {
			cells := make([]int32, 64)
			run(t, fmt.Sprintf(`kernel void k(global int *cells) {
				size_t i = get_global_id(0);
				cells[i] = i;
				%s(CLK_GLOBAL_MEM_FENCE%s);
				cells[32 + i] = cells[i ^ %d];
			}`, barrier, scope, mask), interp.Range{Global: []int{32}, Local: []int{32}}, cells)
			for i, got := range cells[32:] {
				if int(got) != i^mask {
					t.Fatalf("%s%s: work-item %d read %d", barrier, scope, i, got)
				}
			}
		}
	}
}

func TestScanOfTheLargestGroup(t *testing.T) {
	const n = 4096
	out := make([]int64, n)
	run(t, "kernel void k(global long *out) { out[get_global_id(0)] = work_group_scan_exclusive_add(1L) + work_group_reduce_add(2); }",
		interp.Range{Global: []int{n}, Local: []int{n}, SubGroup: 4}, out)
	for i, got := range out {
		if got != int64(i+2*n) {
			t.Fatalf("work-item %d got %d", i, got)
		}
	}
}
