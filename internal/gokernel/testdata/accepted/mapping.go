package accepted

import clock "time"

//clove:kernel map
func src(i clock.Duration, dst, src, _ int, n []int) (long bool) { return int(i) > dst+src+n[0] }

//clove:kernel map
func nameless([2]float32, int8) [2]bool { return [2]bool{true} }
