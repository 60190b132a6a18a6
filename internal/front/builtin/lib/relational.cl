// Relational functions, and shuffles.

//@ T=floats N=all
$C isequal($T x, $T y) { return x == y; }
$C isnotequal($T x, $T y) { return x != y; }
$C isgreater($T x, $T y) { return x > y; }
$C isgreaterequal($T x, $T y) { return x >= y; }
$C isless($T x, $T y) { return x < y; }
$C islessequal($T x, $T y) { return x <= y; }
$C islessgreater($T x, $T y) { return (x < y) | (x > y); }
$C isordered($T x, $T y) { return (x == x) & (y == y); }
$C isunordered($T x, $T y) { return (x != x) | (y != y); }
$C isnan($T x) { return x != x; }
$C isinf($T x) { return fabs(x) == $H; }
$C isfinite($T x) { return fabs(x) < $H; }
$C isnormal($T x) { return isfinite(x) & ((as_$U(x) & as_$u($H)) != ($u)0); }
$C signbit($T x) { return as_$I(x) < ($i)0; }
$T bitselect($T a, $T b, $T mask) { return as_$T(bitselect(as_$U(a), as_$U(b), as_$U(mask))); }

//@ T=integers N=all
$T bitselect($T a, $T b, $T mask) { return a ^ ((a ^ b) & mask); }

//@ T=numbers N=all
$T select($T a, $T b, $I condition) = select;
$T select($T a, $T b, $U condition) = select;

//@ T=signed
int any($t x) { return x < 0; }
int all($t x) { return x < 0; }
int any($t3 x) { return (x.x | x.y | x.z) < 0; }
int all($t3 x) { return (x.x & x.y & x.z) < 0; }

//@ T=signed N=2,4,8,16
int any($T x) { return any(x.lo | x.hi); }
int all($T x) { return all(x.lo & x.hi); }

//@ T=numbers N=2,4,8,16 M=2,4,8,16
$T shuffle($t$M x, $U mask) = shuffle;
$T shuffle2($t$M x, $t$M y, $U mask) = shuffle;
