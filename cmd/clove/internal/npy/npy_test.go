package npy

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// NumPy wrote the samples; see testdata/make.py.
func samples(t testing.TB) map[string][]byte {
	paths, _ := filepath.Glob("testdata/*.npy")
	files := map[string][]byte{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[strings.TrimSuffix(filepath.Base(path), ".npy")] = data
	}
	return files
}

func describe(file []byte) string {
	a, err := Parse(file)
	if err != nil {
		return err.Error()
	}
	text := fmt.Sprint(a.Shape)
	for i, cursor := 0, a.Cursor(); i < a.Len()*a.Type.Numbers(); i++ {
		text += fmt.Sprint(" ", cursor.Load().Float())
	}
	return text
}

func TestSamples(t *testing.T) {
	files := samples(t)
	if len(files) < 20 {
		t.Fatalf("only %d samples", len(files))
	}
	for name, file := range files {
		want, ok := map[string]string{
			"cube_fortran": "[2 3 2] 0 1 2 3 4 5 6 7 8 9 10 11", "bool": "[3] 1 0 1", "complex": "[2] 1 2 3 -4", "scalar": "[] 2.5",
			"empty": "[0 3]", "bodies": "[2] 1.5 1 2 3 -1 2.5 4 5 6 7", "text": `the type "<U3" is not a bool`,
			"tenths": "[2] 0.1 0.2", "padded": "[1] 1 2", "nested": "[1] 0 1 2 3 4 5", "names": "[1] 1 2 3 4 5",
		}[name]
		if !ok {
			want = "[2 3] 0 1 2 3 4 5"
		}
		if got := describe(file); got != want && (name != "text" || !strings.HasPrefix(got, want)) {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
		for length := range file {
			if _, err := Parse(file[:length]); err == nil {
				t.Errorf("%s is read though cut to %d bytes", name, length)
			}
		}
	}
}

func withHeader(header string, data ...byte) []byte {
	return append([]byte(magic+"\x01\x00"+string([]byte{byte(len(header)), byte(len(header) >> 8)})+header), data...)
}

func TestHeadersOfOtherWriters(t *testing.T) {
	for header, want := range map[string]string{
		`{"shape":(2L,),"descr":"<u1","fortran_order":False}`:                                 "[2] 7 8",
		`{'descr': [('a', [('b', 'i1')], (2,))], 'fortran_order': True, 'shape': [1]}` + "\n": "[1] 7 8",
		`{'descr': 'u1', 'fortran_order': False, 'shape': (1,)}`:                              "1 bytes follow",
		`{'descr': 'u1', 'fortran_order': False, 'shape': (-2,)}`:                             "damaged",
		`{'descr': 'u1', 'shape': (2,)}`:                                                      "damaged",
		`{'descr': '|O', 'fortran_order': False, 'shape': (2,)}`:                              "convert it with astype",
		`{'descr': 'f8', 'fortran_order': False, 'shape': (2000000000, 2000000000)}`:          "no array can have",
		`{'descr': [('a', [('b', 'i1')], (999999,))], 'fortran_order': False, 'shape': ()}`:   "fields at most",
		strings.Repeat("(", 9999):                                                             "damaged",
	} {
		if got := describe(withHeader(header, 7, 8)); !strings.Contains(got, want) {
			t.Errorf("%.80s gives %s, want %s", header, got, want)
		}
	}
}

func TestStore(t *testing.T) {
	for _, c := range []struct{ kind, text, want string }{
		{"i1", "-128", "-128"}, {"i1", "128", "128 is out of range"}, {"i1", "-129", "-129 is out of range"}, {"u1", "-1", "-1 is out of range"},
		{"u8", "18446744073709551615", "18446744073709551615"}, {"i8", "-0x8000000000000000", "-9223372036854775808"},
		{"u8", "1e20", "1e+20 is out of range"}, {"i4", "1e3", "1000"}, {"i4", "010", "10"}, {"i4", "2.5", "2.5 is not an integer"},
		{"i4", "nan", "NaN is not an integer"}, {"b1", "True", "1"}, {"b1", "2", "2 is out of range"}, {"f4", "0.1f", "0.1"},
		{"f2", "1e5", "100000 is out of range"}, {"f4", "-inf", "-Inf"}, {"f4", "one", `"one" is not a number`},
		// Each is just beyond a tie, onto which rounding to a float64 first would move it.
		{"f4", "1.0000000596046447753906251", "1.0000001"}, {"f4", "1.0000001788139343261718749", "1.0000001"}, {"f2", "1.00048828125000000000001", "1.0009766"},
		{"i8", "9007199254740993.0", "9007199254740993"}, {"i8", "-9223372036854775809", "-9.223372036854776e+18 is out of range"},
		{"i4", "1.00000000000000000001", "1 is not an integer"}, {"f4", "-0", "-0"}, {"u1", "-0", "0"}, {">i2", "258", "258"}, {"f4", "1e-999999999", "0"},
	} {
		scalar, _ := parseScalar(c.kind)
		n, b := scalar.Fields[0].Number, make([]byte, 8)
		v, err := ParseValue(c.text)
		if err == nil {
			err = n.Store(b, v)
		}
		got := n.Format(n.Load(b))
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s as %s is %s, want %s", c.text, c.kind, got, c.want)
		}
	}
}

func TestIntegersAreRoundedOnce(t *testing.T) {
	random, single, b := rand.New(rand.NewPCG(1, 2)), Number{Kind: 'f', Size: 4}, make([]byte, 4)
	for range 10000 {
		// A float32's 24 bits, the tie, and then almost nothing more or less.
		n := (random.Uint64()|1<<63|1<<39)>>39<<39>>random.IntN(16) + random.Uint64N(3) - 1
		text := []string{"", "-"}[random.IntN(2)] + fmt.Sprint(n)
		exact, _, _ := big.ParseFloat(text, 10, 64, big.ToNearestEven)
		want, _ := exact.Float32()
		v, _ := ParseValue(text)
		if err := single.Store(b, v); err != nil || single.Load(b).Float() != float64(want) {
			t.Fatalf("%s becomes %v, want %v (%v)", text, single.Load(b).Float(), float64(want), err)
		}
	}
}

func TestHeaderIsNumPys(t *testing.T) {
	for _, name := range []string{"grid_f4", "complex", "scalar", "bodies", "bool", "padded", "names"} {
		file := samples(t)[name]
		a, _ := Parse(file)
		header, _ := a.Header()
		ours, _, _ := split(header)
		theirs, _, _ := split(file)
		got, _ := parseLiteral(ours)
		if want, _ := parseLiteral(theirs); !reflect.DeepEqual(got, want) || len(header)%64 != 0 {
			t.Errorf("%s gets the header %s, want %s", name, ours, theirs)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, file := range samples(f) {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if a, err := Parse(file); err == nil {
			if _, err := a.Convert(Scalar(Number{Kind: 'f', Size: 8})); err != nil {
				t.Error(err)
			}
		}
	})
}
