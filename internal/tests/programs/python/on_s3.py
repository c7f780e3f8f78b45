"""The counter on boto3."""

import boto3
import botocore.exceptions


class Boto3:
    is_asynchronous = False

    def __init__(self, url):
        self.client = boto3.client("s3")

    async def read(self, check, token):
        try:
            found = self.client.get_object(Bucket="shop", Key="counter/7")
        except botocore.exceptions.ClientError:
            return 0, None, 0
        return int(found["Body"].read()), found["ETag"], 0

    async def write(self, check, value, tag, fence):
        condition = {"IfMatch": tag} if tag else {"IfNoneMatch": "*"}
        self.client.put_object(Bucket="shop", Key="counter/7", Body=str(value + 1), **(condition if check else {}))
