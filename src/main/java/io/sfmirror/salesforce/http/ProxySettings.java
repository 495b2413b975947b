package io.sfmirror.salesforce.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sfmirror.failure.Failure;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpRequest;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Follows HTTPS_PROXY and NO_PROXY, and the JVM's proxy properties where those are unset. */
public final class ProxySettings extends ProxySelector {
  private final @Nullable URI proxy;
  private final List<String> exempt;

  ProxySettings(Map<String, String> environment) {
    String address = variable(environment, "HTTPS_PROXY");
    proxy = address.isEmpty() ? null : parse(address);
    exempt =
        List.of(variable(environment, "NO_PROXY").toLowerCase(Locale.ROOT).split("[,\\s]+", -1));
    if (proxy != null && proxy.getUserInfo() != null) {
      // By default the JDK withholds Basic credentials from a tunnel.
      System.setProperty("jdk.http.auth.tunneling.disabledSchemes", "");
    }
  }

  private static String variable(Map<String, String> environment, String name) {
    return environment
        .getOrDefault(name, environment.getOrDefault(name.toLowerCase(Locale.ROOT), ""))
        .strip();
  }

  private static URI parse(String address) {
    Failure malformed =
        Failure.usage(
            "HTTPS_PROXY is not a proxy address.",
            "Write it as http://host:port, or http://user:password@host:port with special"
                + " characters percent-encoded.");
    try {
      URI uri = new URI(address.contains("://") ? address : "http://" + address);
      if (uri.getHost() == null || !uri.getScheme().startsWith("http")) {
        throw malformed;
      }
      return uri;
    } catch (URISyntaxException e) {
      // The exception quotes the address, password and all.
      throw malformed;
    }
  }

  private boolean applies(URI uri) {
    String host = "." + uri.getHost().toLowerCase(Locale.ROOT);
    return uri.getScheme().equals("https")
        && exempt.stream()
            .map(entry -> entry.replaceFirst("^\\*?\\.", "").replaceFirst(":\\d+$", ""))
            .noneMatch(
                entry -> entry.equals("*") || (!entry.isEmpty() && host.endsWith("." + entry)));
  }

  void authorize(URI uri, HttpRequest.Builder request) {
    String login = loginFor(uri);
    if (login != null) {
      request.header(
          "Proxy-Authorization",
          "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
    }
  }

  /** The HTTP proxy on the way to the address, or null if there is none. */
  public @Nullable InetSocketAddress addressFor(URI uri) {
    Proxy chosen = select(uri).get(0);
    return chosen.type() == Proxy.Type.HTTP ? (InetSocketAddress) chosen.address() : null;
  }

  /**
   * The proxy's {@code user:password}, or null. An unusable proxy is refused here, so only where it
   * would be used.
   */
  public @Nullable String loginFor(URI uri) {
    if (proxy == null || !applies(uri)) {
      return null;
    }
    // java.net.http speaks plain HTTP to every proxy, so it would send the password in clear.
    if (!proxy.getScheme().equalsIgnoreCase("http")) {
      throw Failure.usage(
          "HTTPS_PROXY starts with "
              + proxy.getScheme()
              + "://, but sfmirror can only speak plain HTTP to a proxy.",
          "Give the proxy's plain address as http://host:port (Salesforce's traffic stays"
              + " encrypted, a proxy password does not), or add "
              + uri.getHost()
              + " to NO_PROXY.");
    }
    return proxy.getUserInfo();
  }

  @Override
  public List<Proxy> select(URI uri) {
    if (!applies(uri)) {
      return List.of(Proxy.NO_PROXY);
    }
    if (proxy == null) {
      return ProxySelector.getDefault().select(uri);
    }
    int port = proxy.getPort() < 0 ? 80 : proxy.getPort();
    return List.of(
        new Proxy(Proxy.Type.HTTP, InetSocketAddress.createUnresolved(proxy.getHost(), port)));
  }

  @Override
  public void connectFailed(URI uri, SocketAddress address, IOException failure) {}
}
