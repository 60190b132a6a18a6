/* Layout, initialisers, pointers and aggregates by value. */
typedef struct { char tag; double weight; short pair[3]; } Item;
struct __attribute__((packed)) tight { char a; int b; short c; };
struct loose { char a; int b __attribute__((aligned(32))); } __attribute__((aligned(64)));
struct partly { char a; long b __attribute__((packed)); };
#pragma pack(push, 2)
struct even { char a; long b; char c; };
#pragma pack(pop)
struct open { int count; long rest[]; };
struct nested { int id; union { unsigned word; struct { unsigned short low, high; }; }; Item item; };
typedef int wide_int __attribute__((aligned(16)));
enum colour { RED, GREEN = 5, BLUE, DARK = -2, AFTER };
enum __attribute__((packed)) tiny { ONLY = 200 };
enum big { HUGE_ONE = 0x80000000 };

CONSTANT int primes[] = {2, 3, 5, [5] = 13, 17, [3] = 7};
CONSTANT int *CONSTANT third = &primes[2];
CONSTANT char *CONSTANT words[] = {"zero", "one" "two", "three" + 2};
CONSTANT Item items[] = {{'a', 1.5, {1, 2, 3}}, 'b', 2.5, 4, 5, 6, [2].pair[1] = 8, 9, {.weight = -1}};
CONSTANT struct ring { CONSTANT struct ring *next; int value; } rings[2] = {{&rings[1], 10}, {rings, 20}};
CONSTANT int *CONSTANT overridden[] = {primes, primes + 1, [0] = 0};
CONSTANT char grid[][4] = {"abc", "defg", {'h'}};
CONSTANT int ranged[8] = {[1 ... 5] = 7, 9, [2] = 1};

static Item heavier(Item item, double by) { item.weight += by; item.pair[1]++; return item; }
static int sum(const int *p, int n) { int s = 0; while (n--) s += *p++; return s; }
static int corner(int rows[][3], int (*again)[3]) { return rows[1][2] + (*(again + 1))[0]; }

static void put_item(CONTEXT, Item item) {
	put(item.tag); put_real(item.weight); put(item.pair[0]); put(item.pair[1]); put(item.pair[2]);
}

static void layout(CONTEXT) {
	put(sizeof(Item)); put(sizeof(struct tight)); put(sizeof(struct loose)); put(sizeof(struct partly)); put(sizeof(struct even));
	put(sizeof(struct open)); put(sizeof(struct nested)); put(_Alignof(struct loose)); put(_Alignof(wide_int));
	put(__builtin_offsetof(struct nested, item.pair[2])); put((long)&((struct nested *)0)->high); put(sizeof(struct { char c; wide_int w; }));
	put(BLUE); put(AFTER); put(sizeof(enum tiny)); put(HUGE_ONE > 0); put((enum colour)-1 < 0); put((enum big)-1 < 0);
	put(sizeof primes); put(sizeof items); put(sizeof grid); put(sizeof "ab\0"); put(sizeof(int *[3])); put(sizeof(int (*)[3]));
	_Alignas(32) char big;
	_Alignas(long) char bigger[3];
	put(__alignof__(big) + __alignof__(bigger)); put((long)&big % 32); put(__builtin_constant_p(2 * 3) + __builtin_constant_p(*context));
	put(sizeof(__builtin_choose_expr(0, big, bigger)));
	put(_Generic(1L, int: 1, long: 2, default: 3)); put(__builtin_types_compatible_p(wide_int, int)); put(sizeof __func__);
}

static void tables(CONTEXT, int k) {
	for (int i = 0; i < 7; i++)
		put(primes[i] * 100 + ranged[i]);
	put(third[k]); put(third - primes); put(words[k][1]); put(*words[2]); put(rings[k].next->next->value); put(k["xyz"]);
	for (int i = 0; i < 4; i++)
		put_item(context, items[i]);
	for (int i = 0; i < 12; i++)
		put(grid[i / 4][i % 4]);
	put(!overridden[0] + *overridden[1]);
	const short fixed[] = {4, -5, 6};
	int changed[100] = {[0 ... 98] = 3};
	changed[k] = 1;
	put(fixed[k + 1]); put(sum(changed, 100));
	char text[8] = "hi", exact[2] = {"no"};
	put(text[k] + text[7] + exact[k]);
}

static void initialisers(CONTEXT, int k) {
	Item item = {.pair = {k, 2}, .tag = 3, 4.5};
	struct nested n = {1, .low = k, 7, item}, over = {.item = item, .item = {9}, .word = 5};
	put_item(context, n.item); put(n.word); put_item(context, over.item); put(over.id + over.low);
	int m[2][3] = {{k}, 4, 5, 6}, braced = {k};
	put(corner(m, m) + m[0][0] + m[0][2] + braced);
	for (int i = 0; i < 3; i++) {
		int fresh[4] = {i}, *literal = (int[]){1, i, 3};
		put(fresh[3]++ + literal[0]++ + sum(literal, 3));
	}
	union { double real; unsigned char bytes[8]; } pun = {1.0 + k};
	put(pun.bytes[6]);
	struct tight t = {1, 0x01020304 + k, 5}, *p = &t;
	p->b++;
	put(((char *)p)[1] + p->c);
}

static void test(CONTEXT, long x, long y) {
	int k = x & 1;
	layout(context);
	tables(context, k);
	initialisers(context, k);
	Item a = items[k], b, c;
	b = c = heavier(heavier(a, 1), 2);
	put_item(context, a); put_item(context, b); put_item(context, y & 1 ? a : c);
	put(heavier(a, 0).pair[k]); put((k, b).tag); put_item(context, ({ Item t = a; t.tag = 0; t; }));
	a = (Item){a.pair[0], a.tag, {a.pair[2], a.pair[1], a.pair[0]}};
	put_item(context, a);
	Item row[5], *p = row + 4, *q = &row[k];
	put(p - q); put(q - p); put(p > q); put(--p == &row[3]); p -= 2u; put(p++ - row); put((char *)(1 + p) - (char *)row);
	put(!p); put(p != 0); put((k ? p : 0) == 0); put(&*p == p); put(&row + 1 == (void *)(row + 5));
	typedef int T;
	{ T T = 3; put(T * 2); { typedef char T; put(sizeof(T)); struct nested { char only; }; put(sizeof(struct nested)); } }
	volatile T v = k;
	put(v++ + sizeof(struct nested));
}
