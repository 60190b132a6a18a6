// Cases to compare with gcc, apart by blank lines.
#define loop loop + ping
#define ping pong loop
#define pong ping
loop ping pong

#define twice(f) f(f(1))
#define inc(n) (n + 1)
#define call inc
#define open inc(
twice(inc) call(2) call
(3) open 4) inc inc(inc)(5)

#define self(a) a * other
#define other(a) self(a)
#define id(x) x
#define painted id(painted
self(2)(9) painted) id(id)(1) id(id(id))(2)

#define quote(x) #x
#define value(x) quote(x)
#define N 4
#define nothing
#define pair(a, b) [a b]
quote(N) value(N) quote(  a  +
  b/**/c ) quote("q\n" '\'' \n) quote() value(a nothing+b) value(pair(,x)) value(-N) quote(<: %:)

#define cat(a, b) a ## b
#define cat3(a, b, c) a ## b ## c
#define xy done
#define hashes # ## #
cat(x, y) cat(, y) cat(x, ) cat(,) cat3(1, , 3) cat3(, , 3) cat3(,,) cat(<<, =) cat(1e, +) cat(a b, c d)
cat(L, "s") cat(., 5) cat(xy, ) hashes cat(cat, 3)(p, q, r)

#define log(f, ...) printf(f, ## __VA_ARGS__)
#define all(...) g(0, ## __VA_ARGS__) #__VA_ARGS__
#define named(first, rest...) first(rest)
#define none() empty
log("a") log("a", 1, (2, 3)) log("a",) all() all(1,2 , 3) named(f) named(f, 1, 2) none() none( ) none

#if -1 < 0u || (2 || 1 / 0) != 1 || (0 && 1 % 0) || (1 ? -1 : 0u) < 0
wrong
#elif 0x10 >> 2 == 010 / 2 && -7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4 && ~0ul > 18446744073709551614u
right
#elif 1 / 0
#else
wrong
#endif
#if 'a' == 97 && '\377' < 0 && '\x10' == 16 && 'ab' == 24930 && !unknown && (1 ? 2 : 3 ? 4 : 5) == 2 && (3 ^ 1 | 8 & 12) == 10
right
#endif

#define HAS defined(X) && defined Y
#define X
#define Y 0
#if HAS
both
#endif
#if 0
don't # read
#if garbage (
#else
#endif
/*
#endif
*/ "/*"
  # /* */ else
read
#endif
#

#define show(x, y) x y
show(1,
#ifdef show
 2
#else
 3
#endif
)
show
#define later
(1, 2)

%:define sq(x) <% x %:%: 1 <:%:x:> %>
sq(a) ??( ??) ab\
cd +\
+ "x\
y" // comment \
still
a+++b 1.e+5x 0x1p-3 1..2 ... .. a->b >>= $d __LINE__

#define A 1
#define A 1 // the same
#define L __LINE__
#line 100
L
#define PLUS +
+PLUS-A. PLUS+
#define NOTHING_AT_ALL
#define optional(first, ...) f(first __VA_OPT__(, (__VA_ARGS__) #first)) __VA_OPT__() first ## __VA_OPT__(_more) end
optional(a) optional(b,) optional(c, 1, 2)
#define counted(...) 0 __VA_OPT__(+ 1) __VA_OPT__(- (2))
counted() counted(NOTHING_AT_ALL) counted(,) counted(counted())
