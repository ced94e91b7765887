function unsupported(operation)
refuse('unsupported', '%s is not supported; gather the array first', operation);
end
