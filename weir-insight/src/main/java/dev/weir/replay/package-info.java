/** What a policy would have done to past traffic, as judged by the engine on the log's clock. */
@NullMarked
package dev.weir.replay;

import org.jspecify.annotations.NullMarked;
