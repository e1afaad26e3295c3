/** Better rates and bursts for a policy, learned in the replay simulator. */
@NullMarked
package dev.weir.tune;

import org.jspecify.annotations.NullMarked;
