package builtin

import "strings"

// set returns the values that a word of a template's list stands for, or "" if it is a plain value.
func set(name string) string {
	switch name {
	case "all":
		return "1,2,3,4,8,16"
	case "vectors":
		return "2,3,4,8,16"
	case "signed":
		return "char,short,int,long"
	case "unsigned":
		return "uchar,ushort,uint,ulong"
	case "integers":
		return "char,uchar,short,ushort,int,uint,long,ulong"
	case "floats":
		return "half,float,double"
	case "numbers":
		return "char,uchar,short,ushort,int,uint,long,ulong,half,float,double"
	case "shared":
		return "global,local,generic"
	case "writable":
		return "private,global,local,generic"
	case "readable":
		return "private,global,constant,local,generic"
	}
	return ""
}

// appendValues splits a list and expands the sets in it. An empty value is kept.
func appendValues(values []string, list string) []string {
	for word := range strings.SplitSeq(list, ",") {
		if members := set(word); members != "" {
			values = appendValues(values, members)
		} else {
			values = append(values, word)
		}
	}
	return values
}
