package dev.weir.plugin;

import java.util.Set;

/**
 * A plugin that Weir chooses by the scheme of a URL. List the class in the jar's {@code
 * META-INF/services}, in a file named after the interface that extends this one. It needs a public
 * constructor without parameters, which must not connect to anything.
 */
public interface SchemeProvider {
  /** What comes before the first colon of its URLs, in lower case. No two plugins may share one. */
  Set<String> schemes();
}
