// Pipeline finds the ten customers who spent most on large orders: filter, sort, group, top ten.
// It does so in plain Go and with package par, and times both.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/clove-cl/clove/par"
)

//go:generate go run github.com/clove-cl/clove/cmd/clove gen

// orders has a slice for each column.
type orders struct {
	customers []uint32
	cents     []int64
}

type spender struct {
	customer uint32
	cents    int64
}

const top = 10

//clove:kernel map
func isLarge(cents int64) bool { return cents >= 20_00 }

func plain(all orders) []spender {
	var large []spender
	for i, cents := range all.cents {
		if isLarge(cents) {
			large = append(large, spender{all.customers[i], cents})
		}
	}
	slices.SortFunc(large, func(a, b spender) int { return cmp.Compare(a.customer, b.customer) })
	var totals []spender
	for _, order := range large {
		if last := len(totals) - 1; last >= 0 && totals[last].customer == order.customer {
			totals[last].cents += order.cents
		} else {
			totals = append(totals, order)
		}
	}
	return topOf(totals)
}

// withMap need not sort the orders.
func withMap(all orders) []spender {
	spent := map[uint32]int64{}
	for i, cents := range all.cents {
		if isLarge(cents) {
			spent[all.customers[i]] += cents
		}
	}
	totals := make([]spender, 0, len(spent))
	for customer, cents := range spent {
		totals = append(totals, spender{customer, cents})
	}
	return topOf(totals)
}

func topOf(totals []spender) []spender {
	slices.SortFunc(totals, func(a, b spender) int {
		return cmp.Or(cmp.Compare(b.cents, a.cents), cmp.Compare(a.customer, b.customer))
	})
	return totals[:min(top, len(totals))]
}

func parallel(ctx context.Context, all orders) ([]spender, error) {
	n := len(all.cents)
	large := make([]bool, n)
	if err := par.Map(ctx, large, all.cents, runIsLarge); err != nil {
		return nil, err
	}
	customers, err := par.FilterMask(ctx, make([]uint32, n), all.customers, large)
	if err != nil {
		return nil, err
	}
	cents, err := par.FilterMask(ctx, make([]int64, n), all.cents, large)
	if err != nil {
		return nil, err
	}
	if err := par.SortByKey(ctx, customers, cents); err != nil {
		return nil, err
	}
	who, totals := make([]uint32, len(cents)), make([]int64, len(cents))
	groups, err := par.ReduceByKey(ctx, who, totals, customers, cents, par.Total)
	if err != nil {
		return nil, err
	}
	places := make([]int, min(top, groups))
	if err := par.LargestIndices(ctx, places, totals[:groups]); err != nil {
		return nil, err
	}
	var best []spender
	for _, i := range places {
		best = append(best, spender{who[i], totals[i]})
	}
	return best, nil
}

func randomOrders(n int) orders {
	r, all := rand.New(rand.NewPCG(1, 2)), orders{make([]uint32, n), make([]int64, n)}
	for i := range n {
		all.customers[i], all.cents[i] = r.Uint32N(uint32(n/20+1)), int64(30_00*r.ExpFloat64())
	}
	return all
}

func main() {
	n := flag.Uint("orders", 20_000_000, "how many")
	flag.Parse()
	all := randomOrders(int(*n))

	start := time.Now()
	best, err := parallel(context.Background(), all)
	if err != nil {
		log.Fatal(err)
	}
	took := time.Since(start)
	for _, s := range best {
		fmt.Printf("customer %7d spent %d.%02d\n", s.customer, s.cents/100, s.cents%100)
	}
	fmt.Printf("par: %v, compiling included\n", took.Round(time.Millisecond))

	beside := func(name string, run func(orders) []spender) {
		start := time.Now()
		if !slices.Equal(run(all), best) {
			log.Fatalf("%s finds other customers", name)
		}
		theirs := time.Since(start)
		fmt.Printf("%s: %v, %.1f times as long\n", name, theirs.Round(time.Millisecond), theirs.Seconds()/took.Seconds())
	}
	beside("plain Go, in the same steps", plain)
	beside("plain Go, with a map", withMap)
}
