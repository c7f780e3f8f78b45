package scheduler

import "math/bits"

// stream is the only source of randomness: O'Neill's PCG generator with 128 bits of state, in its XSL RR form. It is
// written out here so that seeds cannot drift with a library, and so that a draw is inlined. A golden test pins it.
type stream struct{ high, low uint64 }

const (
	multiplierHigh, multiplierLow = 2549297995355413924, 4865540595714422341
	incrementHigh, incrementLow   = 6364136223846793005, 1442695040888963407
)

func (s *stream) seed(seed, lane uint64) {
	s.low = Mix(seed, lane)
	s.high = s.low
	s.next() // the halves of the state are alike, and the first output would show it
}

func (s *stream) next() uint64 {
	*s = s.advanced()
	return s.output()
}

func (s stream) advanced() stream {
	high, low := bits.Mul64(s.low, multiplierLow)
	low, carry := bits.Add64(low, incrementLow, 0)
	return stream{high + s.high*multiplierLow + s.low*multiplierHigh + incrementHigh + carry, low}
}

func (s stream) output() uint64 { return bits.RotateLeft64(s.high^s.low, -int(s.high>>58)) }

// below returns a number from 0 to n-1.
func (s *stream) below(n int) int {
	hi, _ := bits.Mul64(s.next(), uint64(n))
	return int(hi)
}

func (s *stream) happens(chance uint64) bool { return s.next()>>11 < chance }

// Mix scrambles two numbers into one, so that neighbouring inputs give
// unrelated outputs.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
func Mix(a, b uint64) uint64 {
	x := a ^ (b+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return x ^ x>>32
}
