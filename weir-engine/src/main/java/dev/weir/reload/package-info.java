/** Changes of policy that apply whole or not at all. */
@NullMarked
package dev.weir.reload;

import org.jspecify.annotations.NullMarked;
