struct point { int x, y; };
int twice(int n) { return 2 * n; }

void wrong(struct point p, struct point *q, float f, const int n, constant int *table) {
	int a[2];
	f = f % 2; // error: invalid operands to binary expression ('float' and 'int')
	f = ~f; // error: invalid argument type 'float' to unary expression
	f = p; // error: assigning to 'float' from incompatible type 'struct point'
	n = 1; // error: cannot assign to variable 'n' with const-qualified type
	table[0] = 1; // error: read-only variable is not assignable
	a = 0; // error: is not assignable
	twice(1) = 2; // error: expression is not assignable
	p.z = 1; // error: no member named 'z'
	q.x = 1; // error: did you mean to use '->'?
	p->x = 1; // error: did you mean to use '.'?
	*f = 1; // error: indirection requires pointer operand
	a[f] = 1; // error: array subscript is not an integer
	f[0] = 1; // error: subscripted value is not an array, pointer, or vector
	q = &3; // error: cannot take the address of an rvalue
	twice(1, 2); // error: too many arguments to function call, expected 1, have 2
	f(1); // error: called object type
	f = (float)q; // error: cannot cast
	if (p) f = 1; // error: statement requires expression of scalar type
	f = n ? p : 1; // error: incompatible operand types
}
