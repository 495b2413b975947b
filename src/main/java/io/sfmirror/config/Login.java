package io.sfmirror.config;

import io.sfmirror.secret.Secret;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The credentials of one login flow. */
public sealed interface Login {
  record ClientCredentials(String clientId, Secret clientSecret) implements Login {}

  record JwtBearer(String clientId, String username, Path privateKeyFile, @Nullable String audience)
      implements Login {}

  record RefreshToken(
      String clientId, @Nullable Secret clientSecret, @Nullable Secret token, Path tokenFile)
      implements Login {}

  /** The password has the security token appended. */
  record Password(String username, Secret password) implements Login {}

  record AccessToken(Secret token) implements Login {}

  record Cli(String alias) implements Login {}
}
