import { Command, InvalidArgumentError } from 'commander';

/** The flags that Amazon's cfn-init, cfn-signal and cfn-get-metadata share. */
export function queryCommand(name: string, description: string): Command {
  return new Command(name)
    .description(description)
    .option('--region <region>', 'the region of the stack (default: us-east-1)')
    .option('-u, --url <url>', 'the CloudFormation endpoint')
    .option('-f, --credential-file <file>', 'a file with AWSAccessKeyId= and AWSSecretKey= lines')
    .option('--access-key <key>', 'the id of an access key')
    .option('--secret-key <key>', 'its secret')
    .option('--role <role>', "sign with this role of the EC2 instance's")
    .option('--http-proxy <url>', 'a proxy for HTTP')
    .option('--https-proxy <url>', 'a proxy for HTTPS')
    .option('-v, --verbose', 'log each request and program');
}

export function metadataCommand(name: string, description: string): Command {
  return queryCommand(name, description)
    .option('-s, --stack <stack>', 'the name or id of the stack')
    .option('-r, --resource <name>', 'the resource that has the metadata');
}

export function positiveNumber(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= 30_000))
    throw new InvalidArgumentError('It must be a number above 0, up to 30000.');
  return Number(text);
}
