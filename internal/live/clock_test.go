package live

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClockFindsTheServersTimeAndKeepsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	upTo := func(limit time.Duration) time.Duration { return time.Duration(random.Int64N(int64(limit))) }
	for _, skew := range []time.Duration{0, -10 * time.Minute, time.Hour} {
		var clock Clock
		local := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
		call := func(delay time.Duration) time.Duration {
			asked := local.Add(upTo(time.Minute))
			dated := asked.Add(upTo(delay))
			local = dated.Add(upTo(delay))
			clock.observe(dated.Add(skew).Truncate(time.Second), asked, local)
			return clock.At(local).Sub(local)
		}
		found := call(100 * time.Millisecond)
		assert.InDelta(t, skew, found, float64(time.Second))
		for range 1000 {
			require.Equal(t, found, call(20*time.Second), "a slow answer has moved the clock")
		}
		assert.Zero(t, clock.At(time.Time{}))
	}
}
