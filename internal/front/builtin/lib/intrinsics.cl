// The operations of the IR that no public function is, for the rest of the library.

//@ T=float,double N=all
$T __fma($T a, $T b, $T c) = fma;
$T __sqrt($T x) = sqrt;
$T __rsqrt($T x) = rsqrt;
$T __fabs($T x) = fabs;
$T __floor($T x) = floor;
$T __ceil($T x) = ceil;
$T __trunc($T x) = roundzero;
$T __rint($T x) = roundeven;

// These two give b if either is a NaN.
$T __fmin($T a, $T b) = fmin;
$T __fmax($T a, $T b) = fmax;

//@
uint __sub_group_width(void) = subgroupwidth;
uint __ballot(int predicate) = ballot;

//@ T=numbers
$t __read_lane($t x, uint lane) = readlane;
