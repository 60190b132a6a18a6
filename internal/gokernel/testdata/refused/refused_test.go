package refused

//clove:kernel
func inTest(i int) {} // ERROR not in a test
