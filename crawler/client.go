package crawler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/temoto/robotstxt"
)

// Agent is the name by which robots.txt can address the crawler.
const Agent = "sensegraph"

const (
	userAgent    = Agent + "/1 (word crawler; +https://github.com/sensegraph/sensegraph)"
	maxRedirects = 5
	maxRetries   = 2
	robotsLife   = 24 * time.Hour
)

// Errors that say why a page was not fetched.
var (
	// ErrDisallowed means that robots.txt forbids the page.
	ErrDisallowed = errors.New("robots.txt forbids it")
	// ErrOtherHost means that a page, or a redirect, is on a host that the client was not given.
	ErrOtherHost = errors.New("it is on a host that was not named")
	// ErrBusy means that the host asked for a longer pause than [Limits.MaxWait], or kept asking.
	ErrBusy = errors.New("the host asks to be left alone")

	errMissing   = errors.New("no such page")
	errRefused   = errors.New("the host refuses it")
	errRedirects = errors.New("too many redirects")
)

// Limits bound a [Client]. A zero field takes its default.
type Limits struct {
	// Delay is the least time between requests: 1 s, or more if robots.txt says so.
	Delay time.Duration
	// Timeout bounds one request with its body: 30 s.
	Timeout time.Duration
	// MaxWait is the longest Retry-After or Crawl-delay that is waited out: 2 min.
	MaxWait time.Duration
	// MaxBytes bounds a page after decompression: 8 MiB.
	MaxBytes int64
	// IgnoreRobots is for a host that the operator runs.
	IgnoreRobots bool
}

// Client fetches pages from one host, one at a time. It is safe for concurrent use.
type Client struct {
	limits Limits
	home   *url.URL
	// turn is held for a whole fetch, and guards the fields below it. Unlike a mutex, a wait for it can be cancelled.
	turn   chan struct{}
	next   time.Time
	robots *robotstxt.RobotsData
	expiry time.Time
}

// NewClient returns a client for the host of an http or https address.
func NewClient(address string, limits Limits) (*Client, error) {
	home, err := url.Parse(address)
	if err != nil || !isWeb(home) {
		return nil, errors.New("a site needs an http or https address")
	}
	limits.Delay = cmp.Or(limits.Delay, time.Second)
	limits.Timeout = cmp.Or(limits.Timeout, 30*time.Second)
	limits.MaxWait = cmp.Or(limits.MaxWait, 2*time.Minute)
	limits.MaxBytes = cmp.Or(limits.MaxBytes, 8<<20)
	return &Client{limits: limits, home: home, turn: make(chan struct{}, 1)}, nil
}

// Address is the client's address without any user name and password.
func (c *Client) Address() string { return public(c.home) }

func isWeb(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" }

// named reports whether u is on the client's host and port. A move from plain HTTP to HTTPS is fine.
func (c *Client) named(u *url.URL) bool {
	return strings.EqualFold(u.Host, c.home.Host) && (u.Scheme == c.home.Scheme || u.Scheme == "https")
}

// A page is a complete answer with status 200.
type page struct {
	url         *url.URL
	contentType string
	body        []byte
}

// fetch gets a page, or posts form if that is not nil.
func (c *Client) fetch(ctx context.Context, u *url.URL, form url.Values) (*page, error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	p, err := c.follow(ctx, u, form, !c.limits.IgnoreRobots)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", place(u), err)
	}
	return p, nil
}

// public spells an address without its user name, password and fragment.
func public(u *url.URL) string {
	clean := *u
	clean.User, clean.Fragment = nil, ""
	return clean.String()
}

// place names a page in an error. It leaves out the query too, which may hold an engine's key.
func place(u *url.URL) string {
	page, _, _ := strings.Cut(public(u), "?")
	return page
}

// follow handles redirects itself, so that the host, robots.txt and the delay apply to each hop.
func (c *Client) follow(ctx context.Context, u *url.URL, form url.Values, obey bool) (*page, error) {
	for redirects, retries := 0, 0; ; {
		if !c.named(u) {
			return nil, fmt.Errorf("leads to %s: %w", place(u), ErrOtherHost)
		}
		if obey {
			if err := c.permitted(ctx, u); err != nil {
				return nil, err
			}
		}
		reply, body, err := c.send(ctx, u, form)
		if err != nil {
			return nil, err
		}
		switch status := reply.StatusCode; {
		case status == http.StatusOK:
			return &page{u, reply.Header.Get("Content-Type"), body}, nil
		case status/100 == 3:
			if redirects++; redirects > maxRedirects {
				return nil, errRedirects
			}
			if u, err = reply.Location(); err != nil {
				return nil, fmt.Errorf("%s: %w", reply.Status, err)
			}
			if status < http.StatusTemporaryRedirect {
				form = nil
			}
		case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable:
			retries++
			c.next = time.Now().Add(max(retryAfter(reply.Header.Get("Retry-After")), c.delay()<<retries))
			if retries > maxRetries {
				return nil, fmt.Errorf("%s: %w", reply.Status, ErrBusy)
			}
		case status == http.StatusNotFound, status == http.StatusGone, !obey && u.Path == "/robots.txt" && status/100 == 4:
			return nil, fmt.Errorf("%s: %w", reply.Status, errMissing)
		case status/100 == 4:
			return nil, fmt.Errorf("%s: %w", reply.Status, errRefused)
		default:
			return nil, fmt.Errorf("the host answered %s", reply.Status)
		}
	}
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(header); err == nil {
		return time.Until(when)
	}
	return 0
}

// permitted reads robots.txt as RFC 9309 says: a missing one allows everything, and an unreachable one nothing.
func (c *Client) permitted(ctx context.Context, u *url.URL) error {
	if time.Now().After(c.expiry) {
		p, err := c.follow(ctx, u.ResolveReference(&url.URL{Path: "/robots.txt"}), nil, false)
		if errors.Is(err, errMissing) {
			p, err = &page{}, nil
		}
		if err == nil {
			c.robots, err = robotstxt.FromBytes(p.body)
		}
		if err != nil {
			return fmt.Errorf("reading robots.txt: %w", err)
		}
		c.expiry = time.Now().Add(robotsLife)
		c.next = time.Now().Add(c.delay())
	}
	if !c.robots.TestAgent(u.RequestURI(), Agent) {
		return ErrDisallowed
	}
	return nil
}

func (c *Client) delay() time.Duration {
	if c.robots == nil {
		return c.limits.Delay
	}
	return max(c.limits.Delay, c.robots.FindGroup(Agent).CrawlDelay)
}

var httpClient = sync.OnceValue(func() *http.Client {
	return &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
})

// send waits for the client's next slot and makes one request.
func (c *Client) send(ctx context.Context, u *url.URL, form url.Values) (*http.Response, []byte, error) {
	wait := time.Until(c.next)
	if wait > max(c.limits.MaxWait, c.limits.Delay) {
		return nil, nil, fmt.Errorf("%w for %s", ErrBusy, wait.Round(time.Second))
	}
	select {
	case <-time.After(wait):
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	defer func() { c.next = time.Now().Add(c.delay()) }()
	ctx, cancel := context.WithTimeout(ctx, c.limits.Timeout)
	defer cancel()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, public(u), strings.NewReader(form.Encode()))
	if err != nil {
		return nil, nil, err
	}
	req.Header.Set("User-Agent", userAgent)
	if form != nil {
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if password, ok := c.home.User.Password(); ok {
		req.SetBasicAuth(c.home.User.Username(), password)
	}
	reply, err := httpClient().Do(req)
	if err != nil {
		return nil, nil, errors.Unwrap(err) // the wrapper only repeats the address
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(limited(reply.Body, c.limits.MaxBytes))
	return reply, body, err
}
