// Conversions and reinterpretation.

//@ D=numbers N=all T=numbers
$D convert_$d$N($T x) = convert;
