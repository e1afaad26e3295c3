/**
 * JSON Web Tokens: their keys, their verification off the event loops, and what is kept of them.
 */
@NullMarked
package dev.weir.token;

import org.jspecify.annotations.NullMarked;
