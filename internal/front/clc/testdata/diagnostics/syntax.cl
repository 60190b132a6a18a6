// Each mistake is reported once, and the statements after it are still checked.
int missing(int a) {
	int b = a + 1 // error: expected ';' at end of declaration
	b = b * ; // error: expected expression
	b = (a + 1; // error: expected ')'
	if (a > ) { b = 1; } else { b = 2; } // error: expected expression
	for (int i = 0; i < ; i++) b++; // error: expected expression
	int c[2] = {1, 2; // error: expected '}'
	return b + undeclared; // error: use of undeclared identifier 'undeclared'
}

flaot misspelt(flaot x); // error: unknown type name 'flaot'

struct bits {
	int narrow : 3; // error: bit-fields are not supported
	int 4; // error: expected identifier
	int fine;
};

} // error: extraneous closing brace

void misplaced(struct bits *b) {
	break; // error: 'break' statement not in loop or switch statement
	case 1: b->fine = 1; // error: 'case' statement not in switch statement
	unsigned float f; // error: invalid combination of type specifiers
	register int r; // error: does not support the 'register' storage class
	b->fine = 09; // error: invalid digit
	b->fine = 1q; // error: invalid suffix 'q'
	b->fine = 0x100000000000000000000000000000000; // error: too large
	b->fine = 1.0e; // error: invalid floating-point constant
}
