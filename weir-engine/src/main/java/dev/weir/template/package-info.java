/** Text of a policy that has placeholders, and how values are put into it. */
@NullMarked
package dev.weir.template;

import org.jspecify.annotations.NullMarked;
