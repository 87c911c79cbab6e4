package cli

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"assay/internal/grid"
	"assay/runner"
)

// NewProgress shows progress on stderr: as bars on a terminal, and else as lines.
func NewProgress() runner.Progress {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		return barProgress{}
	}
	return lineProgress{}
}

type barProgress struct{}

// startBar shows a bar until end is called.
func (barProgress) startBar(name string, total int64, counter decor.Decorator) (bar *mpb.Bar, end func()) {
	container := mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(40))
	bar = container.AddBar(total, mpb.BarRemoveOnComplete(),
		mpb.PrependDecorators(decor.Name(grid.Plain(name)+" "), counter),
		mpb.AppendDecorators(decor.Elapsed(decor.ET_STYLE_GO), decor.Name(" so far, "), decor.AverageETA(decor.ET_STYLE_GO), decor.Name(" left")))
	return bar, func() {
		bar.Abort(true)
		container.Wait()
	}
}

func (b barProgress) Trials(name string, total int) (step, end func()) {
	bar, end := b.startBar(name, int64(total), decor.CountersNoUnit("%d/%d trials"))
	return bar.Increment, end
}

func (b barProgress) Download(name string, size int64, body io.Reader) io.Reader {
	bar, end := b.startBar(name, size, decor.CountersKibiByte("% .1f / % .1f"))
	return progressReader{io.TeeReader(body, progressWriter{bar}), end}
}

type progressWriter struct{ *mpb.Bar }

func (c progressWriter) Write(p []byte) (int, error) {
	c.IncrBy(len(p))
	return len(p), nil
}

type progressReader struct {
	io.Reader
	end func()
}

func (d progressReader) Close() error {
	d.end()
	return nil
}

// progressLineInterval keeps a nightly job's log short.
const progressLineInterval = 15 * time.Second

type lineProgress struct{}

func (lineProgress) Trials(name string, total int) (step, end func()) {
	var mu sync.Mutex
	done, started, shown := 0, time.Now(), time.Now()
	return func() {
		mu.Lock()
		defer mu.Unlock()
		done++
		if time.Since(shown) >= progressLineInterval && done < total {
			shown = time.Now()
			left := time.Since(started) / time.Duration(done) * time.Duration(total-done)
			printf(os.Stderr, "%s: %d/%d trials, about %s left\n", grid.Plain(name), done, total, left.Round(time.Second))
		}
	}, func() {}
}

func (lineProgress) Download(name string, _ int64, body io.Reader) io.Reader {
	printf(os.Stderr, "downloading %s\n", grid.Plain(name))
	return io.NopCloser(body)
}
