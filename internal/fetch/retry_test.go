package fetch

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	firstRetryDelay = time.Millisecond
	os.Exit(m.Run())
}

// downloadAfterFailures serves failureCount responses from fail, and then the content.
func downloadAfterFailures(t *testing.T, failureCount int32, fail http.HandlerFunc) (requestCount int32, err error) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) <= failureCount {
			fail(w, r)
		} else {
			_, _ = io.WriteString(w, content)
		}
	}))
	defer server.Close()
	_, err = Finder{CacheDir: t.TempDir()}.Find(t.Context(), server.URL+"/data.csv", sum)
	return requests.Load(), err
}

func respondWith(status int, retryAfter, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func respondRaw(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		connection, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(connection, text)
		_ = connection.Close()
	}
}

func TestTransientFailuresAreRetried(t *testing.T) {
	for name, fail := range map[string]http.HandlerFunc{
		"503":                   respondWith(http.StatusServiceUnavailable, "", "busy"),
		"no response":           respondRaw(""),
		"truncated":             respondRaw("HTTP/1.1 200 OK\r\nContent-Length: 80\r\n\r\n" + content + content),
		"truncated, no framing": respondRaw("HTTP/1.1 200 OK\r\n\r\na,b"),
	} {
		if count, err := downloadAfterFailures(t, 2, fail); err != nil || count != 3 {
			t.Errorf("%s: %d requests, error %v", name, count, err)
		}
	}
}

func TestAStalledBodyIsRetried(t *testing.T) {
	defer func(original time.Duration) { idleTimeout = original }(idleTimeout)
	idleTimeout = 300 * time.Millisecond
	count, err := downloadAfterFailures(t, 1, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "a,")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	if err != nil || count < 2 {
		t.Errorf("%d requests, error %v", count, err)
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	start := time.Now()
	_, err := downloadAfterFailures(t, 1, respondWith(http.StatusTooManyRequests, "1", ""))
	if elapsed := time.Since(start); err != nil || elapsed < time.Second {
		t.Errorf("returned %v after %v", err, elapsed)
	}
}

func TestPersistentFailuresNameTheCause(t *testing.T) {
	for _, c := range []struct {
		fail         http.HandlerFunc
		requestCount int32
		expected     string
	}{
		{respondWith(http.StatusBadGateway, "", ""), maxRetries + 1, "502 Bad Gateway, in the last of 5 attempts"},
		{respondWith(http.StatusServiceUnavailable, "3600", ""), 1, "Retry-After 1h0m0s"},
		{respondWith(http.StatusForbidden, "", ""), 1, "403 Forbidden"},
		{respondWith(http.StatusOK, "", "other"), 1, "another checksum"},
		{respondWith(http.StatusOK, "", "version https://git-lfs.github.com/spec/v1\n"), 1, "Git LFS pointer"},
	} {
		count, err := downloadAfterFailures(t, 99, c.fail)
		if err == nil || !strings.Contains(err.Error(), c.expected) || count != c.requestCount {
			t.Errorf("%d requests and error %v, expected %d and %q", count, err, c.requestCount, c.expected)
		}
	}
}
