function varargout = unlisted(name, varargin)
switch name
    case 'subsindex'
        name = 'indexing by a gbArray';
    case 'saveobj'
        name = 'save';
end
unsupported(name);
end
