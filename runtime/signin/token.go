package signin

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/streamsim/streamsim/runtime/state"
)

// How a client proves itself at the token endpoint.
const (
	authNone  = "none"
	authBasic = "client_secret_basic"
	authPost  = "client_secret_post"
)

// token makes one token request for in's client, and returns in with the new tokens.
func (s *Session) token(ctx context.Context, in state.SignIn, params url.Values) (*grant, error) {
	params.Set("resource", in.Resource)
	// oauth2.Config cannot add resource to a refresh; this one takes any grant.
	// The style is always named, since its detection sends a grant twice.
	request := clientcredentials.Config{
		ClientID:       in.Client.ID,
		TokenURL:       in.TokenURL,
		EndpointParams: params,
		AuthStyle:      oauth2.AuthStyleInParams,
	}
	if in.Client.AuthMethod != authNone {
		request.ClientSecret = cmp.Or(in.Client.Secret, s.cfg.ClientSecret)
	}
	if in.Client.AuthMethod == authBasic {
		request.AuthStyle = oauth2.AuthStyleInHeader
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, s.client(sameOriginPost)))
	if err != nil {
		return nil, s.tokenError(in.TokenURL, err)
	}
	idToken, _ := token.Extra("id_token").(string)
	s.hide(token.AccessToken, token.RefreshToken, idToken)

	g := &grant{SignIn: in}
	g.AccessToken, g.RefreshToken = token.AccessToken, cmp.Or(token.RefreshToken, in.RefreshToken)
	g.Expires = time.Time{}
	// A token that arrives expired is left for the server to judge.
	if life := time.Until(token.Expiry).Round(time.Second); life > 0 {
		g.Expires, g.deadline = token.Expiry.UTC().Truncate(time.Second), s.cfg.Now().Add(life)
	}
	if granted, _ := token.Extra("scope").(string); granted != "" {
		g.Scopes = strings.Fields(granted)
	}
	return g, nil
}

var tokenFixes = map[string]string{
	"invalid_client":      "check oauth.clientId and oauth.clientSecret",
	"unauthorized_client": "check that the client may use the authorization_code grant",
	"invalid_target":      "let the authorization server issue tokens for this server's URL as the resource",
	"invalid_scope":       "set oauth.scopes to scopes that the client may ask for",
}

func (s *Session) tokenError(address string, err error) *Error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		failure := s.fail(stageToken, address, refusal.Response.StatusCode, s.reason(refusal.Body),
			cmp.Or(tokenFixes[refusal.ErrorCode], seeLog))
		failure.code = refusal.ErrorCode
		return failure
	}
	if _, ok := errors.AsType[*url.Error](err); ok {
		return s.unreachable(stageToken, address, err)
	}
	return s.fail(stageToken, address, 0, "the answer is not a token response", "answer with JSON that holds access_token")
}
