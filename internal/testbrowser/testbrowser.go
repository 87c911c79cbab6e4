// Package testbrowser opens a page in headless Chromium, for tests.
package testbrowser

import (
	"context"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// SkipUnlessInstalled returns the path of Chromium, or skips the test.
func SkipUnlessInstalled(t *testing.T) string {
	t.Helper()
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on the PATH")
	}
	return browser
}

// Open loads the file at path, and returns its tab's context. The test fails if the page
// requests another resource, logs anything or throws an exception.
func Open(t *testing.T, path string) context.Context {
	t.Helper()
	page := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(SkipUnlessInstalled(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)

	var mu sync.Mutex
	var problems []string
	requestCount := 0
	err := chromedp.Listen(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			requestCount++
			if e.Request.URL != page && !strings.HasPrefix(e.Request.URL, "data:") {
				problems = append(problems, "a request for "+e.Request.URL)
			}
		case *log.EventEntryAdded:
			problems = append(problems, e.Entry.Text)
		case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown:
			problems = append(problems, "a script logged or threw")
		}
	})
	if err = errors.Join(err, chromedp.Do(ctx, chromedp.Navigate(page))); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		if len(problems) > 0 || requestCount == 0 {
			t.Errorf("the page made %d requests, with the problems %q", requestCount, problems)
		}
	})
	return ctx
}

// Evaluate returns the value of a JavaScript expression in the page.
func Evaluate[T any](ctx context.Context, t *testing.T, expression string) T {
	t.Helper()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		t.Fatal(err)
	}
	return value
}
