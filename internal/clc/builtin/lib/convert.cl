// Conversions and reinterpretation.

//@ D=numbers N=all T=numbers M=all
$D as_$d$N($t$M x) = reinterpret;

//@ D=numbers N=all T=numbers
$D convert_$d$N($T x) = convert;
