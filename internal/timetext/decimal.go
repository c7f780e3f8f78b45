package timetext

import (
	"math"
	"math/bits"
	"time"
)

// Decimal is a number of 0 or more, exact to 19 digits. A float64 would not do: 1.1 s must equal a
// lease of 1100 ms, and a timestamp in nanoseconds has more digits than a float64 keeps.
type Decimal struct {
	digits   uint64
	exponent int
}

// CutDecimal reads a number such as 15, 1.5, .5 or 1.5e-3 from the start of s, and returns the rest.
func CutDecimal[S ~string | ~[]byte](s S) (n Decimal, rest S, ok bool) {
	i, point := 0, false
	for ; i < len(s); i++ {
		digit := s[i] - '0'
		if digit > 9 {
			if s[i] != '.' || point {
				break
			}
			point = true
			continue
		}
		ok = true
		if n.digits < 1e18 {
			n.digits = n.digits*10 + uint64(digit)
			if point {
				n.exponent--
			}
		} else if !point {
			n.exponent++
		}
	}
	if i+1 < len(s) && s[i]|0x20 == 'e' {
		j := i + 1
		sign := 1
		power := 0
		switch s[j] {
		case '-':
			sign = -1
			j++
		case '+':
			j++
		}
		for ; j < len(s) && s[j]-'0' <= 9; j++ {
			power = min(power*10+int(s[j]-'0'), 1e8)
			i = j + 1
		}
		n.exponent += sign * power
	}
	return n, s[i:], ok
}

var powersOfTen = [...]uint64{
	1,
	1e1,
	1e2,
	1e3,
	1e4,
	1e5,
	1e6,
	1e7,
	1e8,
	1e9,
	1e10,
	1e11,
	1e12,
	1e13,
	1e14,
	1e15,
	1e16,
	1e17,
	1e18,
	1e19,
}

// Times returns n units, to the nearest nanosecond, and whether that fits in a Duration.
func (n Decimal) Times(unit time.Duration) (time.Duration, bool) {
	const last = len(powersOfTen) - 1
	hi, lo := bits.Mul64(n.digits, uint64(unit))
	switch e := n.exponent; {
	case n.digits == 0 || e < -2*last:
		return 0, true
	case e >= 0:
		if hi != 0 || e > last {
			return 0, false
		}
		hi, lo = bits.Mul64(lo, powersOfTen[e])
	default:
		if e < -last {
			lo, _ = bits.Div64(hi%powersOfTen[last], lo, powersOfTen[last])
			hi /= powersOfTen[last]
			e += last
		}
		divisor := powersOfTen[-e]
		if hi >= divisor {
			return 0, false
		}
		var remainder uint64
		lo, remainder = bits.Div64(hi, lo, divisor)
		hi = 0
		if remainder >= divisor-remainder && lo < math.MaxUint64 {
			lo++
		}
	}
	return time.Duration(lo), hi == 0 && lo <= math.MaxInt64
}

func (n Decimal) addTo(total, unit time.Duration) (time.Duration, bool) {
	d, ok := n.Times(unit)
	return total + d, ok && d <= math.MaxInt64-total
}
