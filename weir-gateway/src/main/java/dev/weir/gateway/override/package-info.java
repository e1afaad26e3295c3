/** What operators have laid over the policy, and how it reaches a fleet. */
@NullMarked
package dev.weir.gateway.override;

import org.jspecify.annotations.NullMarked;
