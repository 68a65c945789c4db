// Package tokens issues, checks and revokes the secrets that give access to a server.
package tokens

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"slices"
	"time"

	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/records"
	"github.com/sensegraph/sensegraph/server/storage"
)

// Scope is what a token may do. Each includes those before it.
type Scope string

// The scopes. Public is what a request with no token may do.
const (
	Public Scope = ""
	Read   Scope = "read"
	Write  Scope = "write"
	Admin  Scope = "admin"
)

var order = []Scope{Public, Read, Write, Admin}

// Allows reports whether s includes needed.
func (s Scope) Allows(needed Scope) bool {
	return slices.Index(order, s) >= slices.Index(order, needed)
}

// Token describes a secret without revealing it.
type Token struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Scope   Scope     `json:"scope"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires,omitzero"`
	// Parent is the hash of the secret that a browser signed in with. Revoking that signs the browser out.
	Parent string `json:"-" cbor:"parent,omitempty"`
}

func (t *Token) expired() bool { return !t.Expires.IsZero() && time.Now().After(t.Expires) }

// Store keeps tokens by the SHA-256 of their secrets, which are random and so need no slow hash.
type Store struct {
	table *records.Mirror[Token]
	// root is the hash of the one secret that is configured instead of stored.
	root string
}

// Open loads the tokens and follows changes to them until ctx ends. A root secret, if given, has the admin scope.
func Open(ctx context.Context, engine storage.Engine, root string) (*Store, error) {
	table, err := records.Kind[Token]("tokens").Mirror(ctx, engine)
	s := &Store{table: table}
	if root != "" {
		s.root = hash(root)
	}
	return s, err
}

// NewSecret returns 130 random bits as text.
func NewSecret() string { return "sg_" + rand.Text() }

func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Check returns the scope of a secret, which is Public if it is unknown, revoked or expired.
func (s *Store) Check(secret string) Scope { return s.scope(hash(secret)) }

func (s *Store) scope(key string) Scope {
	if subtle.ConstantTimeCompare([]byte(key), []byte(s.root)) == 1 {
		return Admin
	}
	t := s.table.Lookup(key)
	if t == nil || t.expired() || t.Parent != "" && s.scope(t.Parent) == Public {
		return Public
	}
	return t.Scope
}

// Create issues a token that lasts for lifetime, or until revoked if that is zero. The secret cannot be had again.
func (s *Store) Create(ctx context.Context, name string, scope Scope, lifetime time.Duration) (Token, string, error) {
	if !slices.Contains(order[1:], scope) {
		return Token{}, "", fault.Invalid.Errorf("unknown scope %q: use read, write or admin", scope)
	}
	if name == "" || lifetime < 0 {
		return Token{}, "", fault.Invalid.Errorf("a token needs a name, and a lifetime that is not negative")
	}
	return s.issue(ctx, Token{Name: name, Scope: scope}, lifetime)
}

// MaxSessions bounds the browsers that one token has signed in, so that a reader cannot fill the store.
const MaxSessions = 200

// SignIn issues a browser's own secret in exchange for a valid one, whose scope and fate it shares.
func (s *Store) SignIn(ctx context.Context, secret string, lifetime time.Duration) (string, error) {
	parent := hash(secret)
	scope := s.scope(parent)
	if t := s.table.Lookup(parent); scope == Public || t != nil && t.Parent != "" {
		return "", fault.Unauthorized.Errorf("that token is not valid")
	}
	sessions := slices.DeleteFunc(s.List(), func(t Token) bool { return t.Parent != parent })
	for _, old := range sessions[:max(len(sessions)+1-MaxSessions, 0)] {
		if err := s.Revoke(ctx, old.ID); err != nil && fault.KindOf(err) != fault.NotFound {
			return "", err
		}
	}
	_, session, err := s.issue(ctx, Token{Name: "browser", Scope: scope, Parent: parent}, lifetime)
	return session, err
}

// SignOut revokes a secret that SignIn issued.
func (s *Store) SignOut(ctx context.Context, session string) error {
	if t := s.table.Lookup(hash(session)); t == nil || t.Parent == "" {
		return nil
	}
	return s.table.Store(ctx, hash(session), nil)
}

func (s *Store) issue(ctx context.Context, t Token, lifetime time.Duration) (Token, string, error) {
	for _, key := range s.table.Keys() {
		if old := s.table.Lookup(key); old != nil && old.expired() {
			if err := s.table.Store(ctx, key, nil); err != nil {
				return t, "", err
			}
		}
	}
	secret := NewSecret()
	t.ID, t.Created = hash(secret)[:12], time.Now().UTC().Truncate(time.Second)
	if lifetime > 0 {
		t.Expires = t.Created.Add(lifetime)
	}
	return t, secret, s.table.Store(ctx, hash(secret), &t)
}

// List returns the tokens that are still valid, oldest first.
func (s *Store) List() []Token {
	list := []Token{}
	for _, key := range s.table.Keys() {
		if t := s.table.Lookup(key); t != nil && s.scope(key) != Public {
			list = append(list, *t)
		}
	}
	slices.SortFunc(list, func(a, b Token) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	return list
}

// Revoke ends the token with this ID.
func (s *Store) Revoke(ctx context.Context, id string) error {
	for _, key := range s.table.Keys() {
		if t := s.table.Lookup(key); t != nil && t.ID == id {
			return s.table.Store(ctx, key, nil)
		}
	}
	return fault.NotFound.Errorf("no token has the id %q", id)
}
