package refused

//clove:kernel map
func mapsNothing() int { return 0 } // ERROR must take an element

//clove:kernel map
func mapsToNothing(x int) {} // ERROR return one value

//clove:kernel map
func mapsAnything[T any](x T) T { return x } // ERROR generic

//clove:kernel map sum // ERROR map alone
func mapsAndSums(x int) int { return x }
