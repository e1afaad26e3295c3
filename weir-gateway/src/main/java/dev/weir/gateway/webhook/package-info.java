/** The admission webhook, which keeps a bad policy out of a Kubernetes cluster. */
@NullMarked
package dev.weir.gateway.webhook;

import org.jspecify.annotations.NullMarked;
