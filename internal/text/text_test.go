package text

import (
	"math"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestParseDuration(t *testing.T) {
	const ms, s, day = time.Millisecond, time.Second, 24 * time.Hour
	for input, want := range map[string]time.Duration{
		"0": 0, "20s": 20 * s, " 20 s ": 20 * s, "20\u00a0s": 20 * s, "1.1s": 1100 * ms, ".5s": 500 * ms, "1500ms": 1500 * ms, "1.5e3ms": 1500 * ms,
		"5m 39s": 339 * s, "5m39s": 339 * s, "5 minutes, 39 seconds": 339 * s, "2d": 48 * time.Hour, "3µs": 3000, "0.0000000015s": 2, "1e-40s": 0,
		"0:05:39": 339 * s, "05:39.5": 339500 * ms, "1 day, 0:00:01": day + s, "0 days 00:05:39.25": 339250 * ms, "1-00:00:01": day + s, "1.00:00:01": day + s,
		"PT5M39S": 339 * s, "pt0,5s": 500 * ms, "P1DT1S": day + s, "P0Y0M1W": 7 * day, "9223372036854775807ns": math.MaxInt64,
	} {
		if got, err := ParseDuration(input); got != want || err != nil {
			t.Errorf("%q = %v, %v; want %v", input, got, err, want)
		}
	}
	for input, want := range map[string]string{
		"": "not a duration", "20": "no unit", "5m 39": "no unit", "-1s": "negative", "NaN": "not a duration", "1,5s": "comma", "5:39": "three parts",
		"0:61:00": "not a duration", "P5M": "months", "PT": "not a duration", "1s 1m": "larger unit", "1.2.3s": "not a duration", "3 weeks": "not a duration",
		"300000d": "too long", "9223372036854775808ns": "too long", "1e999999999999s": "too long", "106751d 24h": "too long",
	} {
		if _, err := ParseDuration(input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", input, err, want)
		}
	}
}

func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"1h30m", "90s", "1.5us", "2m0.001s", "1 day, 0:05:39", "PT5M", "2562047h47m16.854775807s"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		d, err := ParseDuration(input)
		if err != nil {
			return
		}
		if again, err := ParseDuration(Duration(d)); d < 0 || again != d || err != nil {
			t.Errorf("%q gave %v, printed as %q, which gave %v, %v", input, d, Duration(d), again, err)
		}
		if theirs, err := time.ParseDuration(input); err == nil && (theirs-d).Abs() > 8+d>>50 {
			t.Errorf("%q gave %v, but %v in the standard library", input, d, theirs)
		}
	})
}

func TestWriting(t *testing.T) {
	known := []string{"ttl", "renew_every", "workers"}
	for _, c := range [][2]string{
		{Duration(90 * time.Second), "90s"}, {Duration(time.Minute), "1m"}, {Duration(90 * time.Minute), "1h30m"}, {Duration(-200 * time.Millisecond), "-200ms"},
		{About(69_077_552_790), "69.08s"}, {About(1_234_400_000), "1.234s"}, {AtLeast(1_234_400_000), "1.235s"}, {AtLeast(time.Hour + 1), "1h1s"},
		{Percent(0.001), "0.1%"}, {Percent(0.99999), ">99.9%"}, {Percent(1), "100%"}, {Percent(0), "0%"},
		{Count(1, "run"), "1 run"}, {Count(2995, "retry"), "2,995 retries"}, {Count(2, "crash"), "2 crashes"}, {Count(0, "key"), "0 keys"}, {Number(-123456), "-123,456"},
		{Terminal("é\x1b[2J\n\u202e\xff"), `é\x1b[2J\n\u202e\xff`}, {Shorten("héllo", 2), "hé..."}, {Shorten("hé", 2), "hé"},
		{Suggest("tll", known), "ttl"}, {Suggest("Renew-Every", known), "renew_every"}, {Suggest("renew", known), "renew_every"}, {Suggest("wrokers", known), "workers"}, {Suggest("colour", known), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestShellQuoteSurvivesAShell(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("no bash here")
	}
	for _, word := range []string{"", "plain.yaml", "two words", "it's", "$HOME `id` ~ *", "a\nb'\\\x1b1", "é"} {
		quoted := ShellQuote(word)
		if out, err := exec.Command(bash, "-c", "printf '[%s]' "+quoted).
			Output(); string(out) != "["+word+"]" || err != nil ||
			Terminal(quoted) != quoted {
			t.Errorf("%q, quoted as %s, came back as %q, %v", word, quoted, out, err)
		}
	}
}
