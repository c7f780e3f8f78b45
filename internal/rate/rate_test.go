package rate

import "testing"

func TestARateIsWrittenInThePeriodThatSuitsIt(t *testing.T) {
	for given, want := range map[string]string{
		"1/month": "1 a month", "2/week": "2 a week", "4/year": "4 a year", "2/h": "48 a day", "100 / 5m": "28,800 a day",
		"0.5/year": "0.5 a year",
	} {
		perDay, err := Parse(given)
		got := For(perDay).Write(perDay)
		if err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", given, got, err, want)
		}
	}
}

func TestWhatIsNoRateIsRefused(t *testing.T) {
	for _, given := range []string{"", "5", "0/d", "-1/d", "NaN/d", "1/fortnight", "1/0s"} {
		_, err := Parse(given)
		if err == nil {
			t.Errorf("%q was accepted", given)
		}
	}
}
