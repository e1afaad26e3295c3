/**
 * The text of Weir's own responses and headers, for every server that sends them. Text here is
 * UTF-8, one char for each byte.
 */
@NullMarked
package dev.weir.response;

import org.jspecify.annotations.NullMarked;
