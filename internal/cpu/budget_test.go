package cpu

import (
	"errors"
	"math"
	"testing"

	"github.com/clove-cl/clove/internal/native"
)

func TestChooseBudget(t *testing.T) {
	for setting, want := range map[string]int64{
		"": 768 << 20, " off ": math.MaxInt64, "0": 0, "12": 12, "12B": 12, "3KiB": 3 << 10, "512MiB": 512 << 20, "2GiB": 2 << 30,
		"1GB": -1, "MiB": -1, "-1": -1, "1.5GiB": -1, "9000000TiB": -1,
	} {
		if got, err := chooseBudget(setting, 1<<30); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("%q: got %d and %v, want %d", setting, got, err, want)
		}
	}
	if got, _ := chooseBudget("", 0); got != math.MaxInt64 {
		t.Errorf("outside a container the budget is %d", got)
	}
}

func TestBudgetCoversKeptMemory(t *testing.T) {
	const size = 4 << 20
	used, _ := native.Usage()
	defer SetBudget(SetBudget(used + 2*size))
	first, _ := Alloc(size)
	second, _ := Alloc(size)
	if _, err := Alloc(1); first == nil || second == nil || !errors.Is(err, ErrNoMemory) {
		t.Fatalf("past the budget: %v", err)
	}
	first.Free()
	second.Free()
	alloc(t, 2*size)
	if now, kept := native.Usage(); now != used+2*size || kept != 0 {
		t.Errorf("%d bytes are in use and %d kept, want %d and none", now, kept, used+2*size)
	}
}
