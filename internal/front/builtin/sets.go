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
	case "words":
		return "int,uint,long,ulong"
	case "rounding":
		return ",_rte,_rtz,_rtp,_rtn"
	case "sampled":
		return "image1d_t,image1d_array_t,image2d_t,image2d_array_t,image3d_t"
	case "depth":
		return "image2d_depth_t,image2d_array_depth_t"
	case "access":
		return "read_only,write_only,read_write"
	case "shared":
		return "global,local,generic"
	case "writable":
		return "private,global,local,generic"
	case "readable":
		return "private,global,constant,local,generic"
	}
	return ""
}

// values are those of a variable's list, with the sets in it expanded. An empty value counts.
func (v *variable) values(yield func(string) bool) { eachValue(v.list, yield) }

func eachValue(list string, yield func(string) bool) bool {
	for more := true; more; {
		var word string
		word, list, more = strings.Cut(list, ",")
		if members := set(word); members != "" && !eachValue(members, yield) || members == "" && !yield(word) {
			return false
		}
	}
	return true
}
