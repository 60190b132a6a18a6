// Conversions. See convert.go.

//@ D=integers N=all S=,_sat R=rounding T=numbers
$D convert_$d$N$S$R($T x) = convert;

//@ D=floats N=all R=rounding T=numbers
$D convert_$d$N$R($T x) = convert;
