package bench

import (
	"bytes"
	"encoding/base64"
	"hash/crc32"

	"github.com/clove-cl/clove/cl"
)

// letters returns random text, in which some letters are much commoner than others.
func (j *job) letters(n int) []byte {
	const pool = "     eeeeeetttttaaaaoooiiinnnssshhhrrrddllcumwfgypbvk"
	return generate(n, func(int) byte { return pool[j.IntN(len(pool))] })
}

func substring(j *job) {
	text := j.letters(j.size(1<<22, 3000))
	words := bytes.Fields([]byte("the and hat stone another is said little"))
	starts := []uint32{0}
	for i, word := range words {
		starts = append(starts, starts[i]+uint32(len(word)))
	}
	// No word overlaps itself, so Count misses none.
	counts := output(j, each(len(words), func(w int) uint32 { return uint32(bytes.Count(text, words[w])) }), 0)
	j.launch("clear", cl.Range(len(words)), counts)
	j.launch("substring", cl.Range(len(text)), input(j, text), len(text), input(j, bytes.Join(words, nil)), input(j, starts), len(words), counts)
}

func editDistance(j *job) {
	const query = "the rain in the east"
	n, starts := j.size(100_000, 40), []int32{0}
	for i := range n {
		starts = append(starts, starts[i]+8+j.Int32N(20))
	}
	letters := j.letters(int(starts[n]))
	want := each(n, func(id int) int32 {
		var above, row [len(query) + 1]int32
		for k := range row {
			row[k] = int32(k)
		}
		for _, letter := range letters[starts[id]:starts[id+1]] {
			above, row[0] = row, row[0]+1
			for k := range len(query) {
				if row[k+1] = 1 + min(above[k], above[k+1], row[k]); letter == query[k] {
					row[k+1] = above[k]
				}
			}
		}
		return row[len(query)]
	})
	j.launch("edit_distance", cl.Range(n), input(j, letters), input(j, starts), input(j, []byte(query)), len(query), output(j, want, 0))
}

func encodeBase64(j *job) {
	n := j.size(6_000_000, 77)
	in := integers[uint8](j, 3*n, 256)
	j.launch("base64", cl.Range(n), input(j, in), output(j, base64.StdEncoding.AppendEncode(nil, in), 0))
}

func checksums(j *job) {
	n, size := j.size(16384, 128), j.size(1500, 13)
	packets := integers[uint8](j, n*size, 256)
	want := each(n, func(i int) uint32 { return crc32.ChecksumIEEE(packets[i*size:][:size]) })
	j.launch("crc32", cl.Range(n).Group(64), input(j, packets), size, output(j, want, 0))
}
