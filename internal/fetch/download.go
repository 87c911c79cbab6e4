package fetch

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/hashicorp/go-retryablehttp"
)

const (
	// MaxBytes is the size of the largest download.
	MaxBytes = 4 << 30
	// maxRetries is the number of attempts after the first.
	maxRetries = 4
	// maxRetryAfter is the longest Retry-After delay that is waited for.
	maxRetryAfter = 2 * time.Minute
	// lfsPointerPrefix starts the file that Git LFS stores in place of the data.
	lfsPointerPrefix = "version https://git-lfs"
)

// These are variables so that tests can shorten them.
var (
	idleTimeout     = time.Minute
	firstRetryDelay = time.Second
)

// permanentError is an error that another attempt would repeat.
type permanentError struct{ error }

var errTooLarge = permanentError{fmt.Errorf("its size exceeds the limit of %d GiB", MaxBytes>>30)}

// download saves address as target, complete and verified or not at all.
func (f Finder) download(ctx context.Context, address, sum, target string) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	// The system releases the lock of a process that is killed, and the next download
	// then overwrites its partial file.
	lock := flock.New(target + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if hasChecksum(target, sum) { // Another process downloaded it meanwhile.
		return nil
	}
	partialPath := target + ".part"
	defer func() { _ = os.Remove(partialPath) }()

	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	// Otherwise a .gz file that is served as gzip-encoded would arrive decompressed.
	request.Header.Set("Accept-Encoding", "identity")
	// The body is read inside the retry loop, so that a truncated one is retried too.
	request.SetResponseHandler(func(response *http.Response) error {
		return f.saveResponse(response, Name(address), sum, partialPath)
	})
	client := newClient()
	defer client.HTTPClient.CloseIdleConnections()
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	_ = response.Body.Close()
	return os.Rename(partialPath, target)
}

func newClient() *retryablehttp.Client {
	client := retryablehttp.NewClient()
	client.Logger, client.RetryMax, client.RetryWaitMin, client.CheckRetry = nil, maxRetries, firstRetryDelay, shouldRetry
	client.HTTPClient.Transport.(*http.Transport).ResponseHeaderTimeout = idleTimeout
	client.ErrorHandler = func(response *http.Response, err error, attempts int) (*http.Response, error) {
		if response != nil {
			_ = response.Body.Close()
		}
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err // The caller names the address.
		} else if err == nil {
			err = newStatusError(response)
		}
		if attempts > 1 {
			err = fmt.Errorf("%w, in the last of %d attempts", err, attempts)
		}
		return nil, err
	}
	return client
}

// shouldRetry is the library's policy, without the failures that waiting does not resolve.
func shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if delay := retryablehttp.DefaultBackoff(0, 0, 0, response); delay > maxRetryAfter {
		return false, fmt.Errorf("%w with Retry-After %v, and the longest wait is %v", newStatusError(response), delay.Round(time.Second), maxRetryAfter)
	}
	if _, ok := errors.AsType[permanentError](err); ok {
		return false, nil
	}
	if _, ok := errors.AsType[*os.PathError](err); ok {
		return false, nil
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

func newStatusError(response *http.Response) error {
	return fmt.Errorf("the server answered %s", response.Status)
}

// saveResponse writes the body to path, and verifies its checksum.
func (f Finder) saveResponse(response *http.Response, name, sum, path string) error {
	if response.StatusCode != http.StatusOK {
		return permanentError{newStatusError(response)}
	}
	if response.ContentLength > MaxBytes {
		return errTooLarge
	}
	idleTimer := time.AfterFunc(idleTimeout, func() { _ = response.Body.Close() })
	defer idleTimer.Stop()
	buffered := bufio.NewReader(idleTimeoutReader{response.Body, idleTimer})
	head, _ := buffered.Peek(len(lfsPointerPrefix)) // The copy below meets any error again.
	isPointer := bytes.Equal(head, []byte(lfsPointerPrefix))
	var body io.Reader = buffered
	if f.Progress != nil {
		body = f.Progress(name, response.ContentLength, body)
		if closer, ok := body.(io.Closer); ok {
			defer func() { _ = closer.Close() }()
		}
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, hash), io.LimitReader(body, MaxBytes+1))
	err = errors.Join(err, file.Close())
	actual := hex.EncodeToString(hash.Sum(nil))
	switch {
	case size > MaxBytes:
		return errTooLarge
	case err == nil && actual == sum:
		return nil
	case !idleTimer.Stop():
		return fmt.Errorf("the server sent nothing for %v, after %d bytes", idleTimeout, size)
	case err != nil:
		return fmt.Errorf("the transfer stopped after %d bytes: %w", size, err)
	case isPointer:
		return permanentError{errors.New("the server sent a Git LFS pointer, not the data; on GitHub, use the address of the file's Download button")}
	}
	mismatch := fmt.Errorf("the server sent %d bytes with another checksum, %s", size, actual)
	if response.Close && response.ContentLength < 0 && response.TransferEncoding == nil {
		return mismatch // The body ends where the connection does, so it may be truncated.
	}
	return permanentError{mismatch}
}

// idleTimeoutReader restarts a timer whenever data arrive.
type idleTimeoutReader struct {
	io.Reader
	timer *time.Timer
}

func (r idleTimeoutReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if n > 0 {
		r.timer.Reset(idleTimeout)
	}
	return n, err
}
