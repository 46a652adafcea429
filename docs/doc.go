// Package docs holds the manual, and the tests that keep its code, its links and the API listing true.
package docs
