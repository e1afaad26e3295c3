/** The demo: a small shop, and a tour of what Weir does for it. */
@NullMarked
package dev.weir.cli.demo;

import org.jspecify.annotations.NullMarked;
