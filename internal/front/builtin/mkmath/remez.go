package main

import (
	"math"
	"slices"

	big "github.com/clove-cl/clove/internal/front/builtin/bigmath"
)

// The fit is Remez's exchange on a grid, one point at a time. A reference of n+1 points, each with
// a sign, fixes n coefficients and the level that the error has at all of them. The grid's worst
// point then enters, and the ratio test of the dual simplex method picks the one that leaves, so
// that the level rises until no point is worse. Unlike the rule of alternating signs, that test
// stays right when a weight has a zero, or when the lowest powers are missing because their
// coefficients have been rounded and fixed already.

const (
	gridSize     = 700
	refits       = 3 // the low coefficients, whose rounding the higher ones make up for
	maxExchanges = 1000
)

// A sample asks that powers·coefficients be want. Both are multiplied by the weight already.
type sample struct {
	powers []big.Num
	want   big.Num
}

func (s sample) residual(coefficients []big.Num) big.Num {
	return s.want.Sub(dot(s.powers, coefficients))
}

func dot(a, b []big.Num) big.Num {
	sum := big.Of(0)
	for i := range a {
		sum = sum.Add(a[i].Mul(b[i]))
	}
	return sum
}

// fit returns rounded coefficients, lowest first, and their worst weighted error.
func fit(f target, s shape, round func(float64) float64) (coefficients []float64, worst float64) {
	grid := make([]sample, gridSize)
	for i := range grid {
		x := big.Of((s.from+s.to)/2 + (s.to-s.from)/2*math.Cos(math.Pi*(float64(i)+0.5)/gridSize))
		want, weight := f(x)
		grid[i].want = want.Mul(weight)
		for power := weight; len(grid[i].powers) < s.terms; power = power.Mul(x) {
			grid[i].powers = append(grid[i].powers, power)
		}
	}
	var best []big.Num
	for k := range s.terms {
		if k <= refits {
			best = minimax(grid)
		}
		c := round(best[0].Float())
		coefficients, best = append(coefficients, c), best[1:]
		for i, g := range grid {
			grid[i] = sample{g.powers[1:], g.want.Sub(g.powers[0].Times(c))}
		}
	}
	_, residual := worstSample(grid, nil)
	return coefficients, residual.Abs().Float()
}

func worstSample(grid []sample, coefficients []big.Num) (worst sample, residual big.Num) {
	residual = big.Of(0)
	for _, s := range grid {
		if r := s.residual(coefficients); residual.Abs().Less(r.Abs()) {
			worst, residual = s, r
		}
	}
	return worst, residual
}

// A reference holds one equation for each of its points: powers·coefficients + sign·level = want.
type reference []sample

// set puts s at i, negated if need be so that its sign is 1.
func (r reference) set(i int, s sample, sign int) {
	r[i] = sample{want: s.want.Times(float64(sign))}
	for _, p := range s.powers {
		r[i].powers = append(r[i].powers, p.Times(float64(sign)))
	}
	r[i].powers = append(r[i].powers, big.Of(1))
}

// solve returns the coefficients followed by the level.
func (r reference) solve() []big.Num {
	rows := make([][]big.Num, len(r))
	for i, s := range r {
		rows[i] = append(slices.Clone(s.powers), s.want)
	}
	return eliminate(rows)
}

// express returns the weights with which the reference's rows add up to row.
func (r reference) express(row []big.Num) []big.Num {
	columns := make([][]big.Num, len(r))
	for j := range columns {
		for _, s := range r {
			columns[j] = append(columns[j], s.powers[j])
		}
		columns[j] = append(columns[j], row[j])
	}
	return eliminate(columns)
}

// dual returns the weights of the points in the level. In a valid reference none is negative.
func (r reference) dual() []big.Num {
	return r.express(append(slices.Repeat([]big.Num{big.Of(0)}, len(r)-1), big.Of(1)))
}

func firstReference(grid []sample) reference {
	r := make(reference, len(grid[0].powers)+1)
	point := func(i int) sample { return grid[(4*i+1)*len(grid)/(4*len(r))] }
	alternate := func(i int) int { return 1 - i%2*2 }
	for i := range r {
		r.set(i, point(i), alternate(i))
	}
	for i, weight := range r.dual() {
		r.set(i, point(i), alternate(i)*weight.Sign())
	}
	return r
}

func minimax(grid []sample) []big.Num {
	r := firstReference(grid)
	n := len(r) - 1
	for range maxExchanges {
		solution := r.solve()
		worst, residual := worstSample(grid, solution)
		if residual.Abs().Less(solution[n].Times(1.001)) {
			return solution[:n]
		}
		entering := make(reference, 1)
		entering.set(0, worst, residual.Sign())
		dual, shares := r.dual(), r.express(entering[0].powers)
		leaving := -1
		for i, share := range shares {
			if share.Sign() > 0 && (leaving < 0 || dual[i].Div(share).Less(dual[leaving].Div(shares[leaving]))) {
				leaving = i
			}
		}
		r[leaving] = entering[0]
	}
	panic("the exchange does not converge")
}

// eliminate solves the equations whose right-hand sides are the rows' last elements.
func eliminate(rows [][]big.Num) []big.Num {
	n := len(rows)
	for k := range rows {
		for i := k + 1; i < n; i++ {
			if rows[k][k].Abs().Less(rows[i][k].Abs()) {
				rows[k], rows[i] = rows[i], rows[k]
			}
		}
		for _, row := range rows[k+1:] {
			factor := row[k].Div(rows[k][k])
			for j := k; j <= n; j++ {
				row[j] = row[j].Sub(factor.Mul(rows[k][j]))
			}
		}
	}
	x := make([]big.Num, n)
	for k := n - 1; k >= 0; k-- {
		x[k] = rows[k][n].Sub(dot(rows[k][k+1:n], x[k+1:])).Div(rows[k][k])
	}
	return x
}
