"""Telling the part of an address that names a file from the part that grants access to it."""

import re

SIGNATURES = {"signature", "sig", "x-amz-signature", "x-goog-signature"}
# What S3, Google Cloud Storage, CloudFront and Azure send beside a signature.
SIGNING = re.compile(
    r"x-(amz|goog)-.*|awsaccesskeyid|googleaccessid|key-pair-id|keyname|policy|expires|response-.*"
    r"|s[eiprstv]|spr|sip|srt|ss|ses|sk[estv]|sk[ot]id|rsc[cdelt]"
)


def unsigned(address: str) -> str:
    """The address without its signature, so that it is the same when it has been signed anew.

    Any other parameter stays, as it may choose the file. It may be a secret too, so don't show it.
    """
    if not address.lower().startswith(("http://", "https://")):
        return address  # in a key or a path, `?` is an ordinary character
    path, _, query = address.partition("#")[0].partition("?")
    named = [(pair.partition("=")[0].lower(), pair) for pair in query.split("&") if pair]
    if any(name in SIGNATURES for name, _ in named):
        named = [(n, pair) for n, pair in named if n not in SIGNATURES and not SIGNING.fullmatch(n)]
    return f"{path}?{'&'.join(pair for _, pair in named)}" if named else path
