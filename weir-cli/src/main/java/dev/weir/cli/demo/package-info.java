/** The demo: a small shop, its callers, and the story of what Weir does for it. */
@NullMarked
package dev.weir.cli.demo;

import org.jspecify.annotations.NullMarked;
