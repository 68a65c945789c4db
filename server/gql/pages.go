package gql

import (
	"encoding/base64"
	"fmt"
	"sort"
)

type pageArgs struct {
	First int32
	After *string
}

type connection[T any] struct {
	Nodes      []T
	Edges      []edge[T]
	PageInfo   pageInfo
	TotalCount int32
}

type edge[T any] struct {
	Node   T
	Cursor string
}

type pageInfo struct {
	HasNextPage, HasPreviousPage bool
	StartCursor, EndCursor       *string
}

func checkFirst(first int32) error {
	if first < 0 || first > MaxPage {
		return fmt.Errorf("first is %d, and must be from 0 to %d", first, MaxPage)
	}
	return nil
}

// page cuts a page from items whose keys rise. A cursor is a key, so it holds its place when items come and go.
func page[I, T any](r *run, args pageArgs, items []I, key func(I) string, resolve func(I) T) (*connection[T], error) {
	if err := checkFirst(args.First); err != nil {
		return nil, err
	}
	start := 0
	if args.After != nil {
		after, err := base64.RawURLEncoding.DecodeString(*args.After)
		if err != nil {
			return nil, fmt.Errorf("after is %q, which is not a cursor", *args.After)
		}
		start = sort.Search(len(items), func(i int) bool { return key(items[i]) > string(after) })
	}
	end := min(len(items), start+int(args.First))
	if err := r.charge(len(items)/scanned + end - start); err != nil {
		return nil, err
	}
	c := &connection[T]{TotalCount: int32(len(items)), PageInfo: pageInfo{HasNextPage: end < len(items), HasPreviousPage: start > 0}}
	for _, item := range items[start:end] {
		e := edge[T]{resolve(item), base64.RawURLEncoding.EncodeToString([]byte(key(item)))}
		c.Nodes, c.Edges = append(c.Nodes, e.Node), append(c.Edges, e)
	}
	if n := len(c.Edges); n > 0 {
		c.PageInfo.StartCursor, c.PageInfo.EndCursor = &c.Edges[0].Cursor, &c.Edges[n-1].Cursor
	}
	return c, nil
}
