/** One file for each section of a policy: its keys, and the checks that span several of them. */
@NullMarked
package dev.weir.loader.section;

import org.jspecify.annotations.NullMarked;
