package builtin

// Printf returns the overload of printf for one call.
func Printf(format string, args []Type) (Overload, []string) {
	o := Overload{Name: "printf", Result: Type{Kind: Int, Lanes: 1}, Params: args}
	o.def = &definition{text: o.head() + " { return -1; }"}
	return o, nil
}
