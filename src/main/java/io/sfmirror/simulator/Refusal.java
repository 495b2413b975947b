package io.sfmirror.simulator;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;

/** An error as Salesforce reports it, in the form of whichever API was called. */
public final class Refusal extends RuntimeException {
  private final String code;

  public Refusal(String code, String message) {
    super(message);
    this.code = code;
  }

  static Refusal notFound() {
    return new Refusal("NOT_FOUND", "The requested resource does not exist");
  }

  public Response replyTo(Request request) {
    String message = requireNonNull(getMessage());
    if (!request.uri().getPath().startsWith("/services/Soap/")) {
      int status =
          switch (code) {
            case "INVALID_SESSION_ID", "INVALID_AUTH_HEADER" -> 401;
            case "REQUEST_LIMIT_EXCEEDED" -> 403;
            case "NOT_FOUND" -> 404;
            case "CONFLICT" -> 409;
            case "UNSUPPORTED_API_VERSION" -> 410;
            case "UNKNOWN_EXCEPTION" -> 500;
            case "SERVER_UNAVAILABLE" -> 503;
            default -> 400;
          };
      return Response.json(
          status, Response.json(List.of(Map.of("message", message, "errorCode", code))).text());
    }
    String fault =
        switch (code) {
          case "INVALID_LOGIN" -> "LoginFault";
          case "INVALID_TYPE" -> "InvalidSObjectFault";
          case "INVALID_FIELD" -> "InvalidFieldFault";
          case "MALFORMED_QUERY" -> "MalformedQueryFault";
          case "INVALID_QUERY_LOCATOR" -> "InvalidQueryLocatorFault";
          default -> "UnexpectedErrorFault";
        };
    Xml xml =
        new Xml()
            .raw(
                Xml.ENVELOPE
                    + " xmlns:sf=\"urn:fault.partner.soap.sforce.com\"><soapenv:Body><soapenv:Fault>");
    xml.add("faultcode", "sf:" + code).add("faultstring", code + ": " + message);
    xml.raw("<detail><sf:" + fault + " xsi:type=\"sf:" + fault + "\">");
    xml.add("sf:exceptionCode", code).add("sf:exceptionMessage", message);
    if (fault.matches("Invalid(SObject|Field)Fault|MalformedQueryFault")) {
      xml.add("sf:row", -1).add("sf:column", -1);
    }
    xml.raw("</sf:" + fault + "></detail></soapenv:Fault></soapenv:Body></soapenv:Envelope>");
    return Response.xml(500, xml.toString());
  }
}
