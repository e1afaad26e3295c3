/**
 * The engine inside an application, with no event loop: what the guard and the Spring starter use.
 */
@NullMarked
package dev.weir.embedded;

import org.jspecify.annotations.NullMarked;
